// The environment variables that steer the runtime's profilers, read as the runtime reads them. A
// value that is returned lies in the target or in the environment, and lasts as long as that does.
#pragma once

#include "arch/machines.h"
#include "base/span.h"
#include "diagnostics/target.h"

// The variables that load profilers, without their prefix. A listener is what the runtime calls a
// notification profiler: one that is loaded beside the main profiler.
#define ENABLE_PROFILER "ENABLE_PROFILING"
#define PROFILER "PROFILER"
#define PROFILER_PATH "PROFILER_PATH"
#define ENABLE_LISTENERS "ENABLE_NOTIFICATION_PROFILERS"
#define LISTENERS "NOTIFICATION_PROFILERS"

// Every runtime reads those with the prefix CORECLR_. Newer ones look for DOTNET_ first.
enum prefixes {
    ONLY_CORECLR,
    DOTNET_FIRST
};

struct setting_name {
    char text[64];
};

// The names under which a runtime looks for one of those variables, in its order. The first that is
// set counts. A path or a list also has forms for this processor alone, such as NAME_64, which
// outrank the plain forms of either prefix.
struct spellings {
    struct setting_name names[2 * (MOST_VARIABLE_SUFFIXES + 1)];
    size_t count;
};

struct spellings settings_spellings(enum prefixes prefixes, const char *variable);
// Whether the text holds the agent's class id, as a main profiler's or as a listener's.
bool settings_name_agent(struct span text);

// The functions below look at the environment that the target was started with. With a NULL target
// they look at this process's environment.

// Returns NULL if the variable is absent or empty, since the runtime treats those alike.
const char *settings_get(const struct target *target, const char *name);
bool settings_is_on(const struct target *target, const char *name);
// What the target's runtime reads. If its version is unknown, what the newest reads.
enum prefixes settings_prefixes_of(const struct target *target);
// The spelling of a profiler's variable that counts. If none is set, the plain CORECLR_ one.
struct setting_name settings_prevailing(const struct target *target, enum prefixes prefixes,
                                        const char *variable);
// The name of the variable that turns profilers off, or NULL.
const char *settings_profiler_veto(const struct target *target);
// The name of the variable that turns only the diagnostics socket off, or NULL.
const char *settings_socket_veto(const struct target *target);
// Whether a main profiler is named and turned on, and is not ours.
bool settings_have_other_profiler(const struct target *target, enum prefixes prefixes);
