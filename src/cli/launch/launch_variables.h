// The environment variables that make a .NET process load the agent.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "cli/common/probe_options.h"

enum {
    MOST_LAUNCH_VARIABLES = 24
};

// What the agent is asked to do beyond, or short of, the usual. Each is its option's getopt value.
enum launch_switch {
    SWITCH_TIERS = 512,
    SWITCH_GC,
    SWITCH_CODE,
    SWITCH_ASSEMBLIES,
    SWITCH_NO_STRINGS,
    SWITCH_NO_HOOKS,
    SWITCH_END
};

// clang-format off
#define LAUNCH_SWITCH_OPTIONS                             \
    {"tiers", no_argument, NULL, SWITCH_TIERS},           \
    {"gc", no_argument, NULL, SWITCH_GC},                 \
    {"code", no_argument, NULL, SWITCH_CODE},             \
    {"assemblies", no_argument, NULL, SWITCH_ASSEMBLIES}, \
    {"no-strings", no_argument, NULL, SWITCH_NO_STRINGS}, \
    {"no-hooks", no_argument, NULL, SWITCH_NO_HOOKS}

#define LAUNCH_SWITCH_HELP                                                                      \
    "      --gc               force full collections 0.5, 1, 2, 4... seconds in, to tell a\n"   \
    "                         leak from churn; each pauses the program\n"                       \
    "      --code             record the IL and machine code of ordinary methods too\n"         \
    "      --assemblies       record the bytes of assemblies that are loaded from memory\n"     \
    "      --tiers            also record each compilation's tier; slows start-up\n"            \
    "      --no-strings       keep string literals and regex patterns out of the recording\n"   \
    "      --no-hooks         change none of the runtime's methods; costs true creators\n"
// clang-format on

struct launch_request {
    const char *agent;
    const char *directory;
    const char *trouble_socket; // or NULL
    unsigned switches;          // see launch_switch_take
    uint64_t max_bytes;         // 0 for the default
    const struct probe_options *probes;
    bool inherits;        // the variables will be added to this process's environment
    bool beside_profiler; // even if the environment shows no other profiler
};

struct launch_variable {
    const char *name;
    const char *value; // "" clears an inherited one
};

struct launch_variables {
    struct launch_variable items[MOST_LAUNCH_VARIABLES];
    size_t count;
    struct arena texts;
    char max_bytes[24], slower_than_ns[24], probe_limit[24];
};

// Adds the switch to the set. False if the option is not a switch.
bool launch_switch_take(int option, unsigned *switches);

// The result borrows the request's strings, and must be freed even after a failure.
bool launch_variables_make(struct launch_variables *variables, const struct launch_request *request,
                           struct error *error);
// Puts them into this process's environment.
bool launch_variables_apply(const struct launch_variables *variables, struct error *error);
void launch_variables_free(struct launch_variables *variables);

// The name of the variable in this process's environment that turns profilers off, or NULL.
const char *launch_variables_find_veto(void);
