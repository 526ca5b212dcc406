// The environment variables that steer the runtime's profilers, read as the runtime reads them. A
// value that is returned lies in the target or in the environment, and lasts as long as that does.
#pragma once

#include "diagnostics/target.h"

// .NET 8 to 10 read these with the prefix CORECLR_ alone, not with DOTNET_. A listener is what the
// runtime calls a notification profiler: one that is loaded beside the main profiler.
#define ENABLE_PROFILER "CORECLR_ENABLE_PROFILING"
#define PROFILER "CORECLR_PROFILER"
#define PROFILER_PATH "CORECLR_PROFILER_PATH"
#define ENABLE_LISTENERS "CORECLR_ENABLE_NOTIFICATION_PROFILERS"
#define LISTENERS "CORECLR_NOTIFICATION_PROFILERS"

struct setting_name {
    char text[64];
};

// The form of a variable's name that applies to this processor alone, such as NAME_64. If that
// variable is set, the runtime ignores the plain one.
struct setting_name settings_name_for_processor(const char *plain);

// The functions below look at the environment that the target was started with. With a NULL target
// they look at this process's environment.

// Returns NULL if the variable is absent or empty, since the runtime treats those alike.
const char *settings_get(const struct target *target, const char *name);
bool settings_is_on(const struct target *target, const char *name);
// The name of the variable that turns profilers off, or NULL.
const char *settings_profiler_veto(const struct target *target);
// The name of the variable that turns only the diagnostics socket off, or NULL.
const char *settings_socket_veto(const struct target *target);
// Whether a main profiler is named and turned on, and is not ours.
bool settings_have_other_profiler(const struct target *target);
