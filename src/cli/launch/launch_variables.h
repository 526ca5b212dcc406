// Works out the environment variables that make a .NET process load the agent, for `run` to set and
// for `env` to print. It reads and changes the environment, so only the main thread may call it.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "cli/common/probe_options.h"
#include "cli/common/runtime_settings.h"

enum {
    // There are 22 at most besides the switches, and each switch has a bit in 64 bits of features.
    MOST_LAUNCH_VARIABLES = 24 + 64
};

struct launch_request {
    const char *agent;
    const char *directory;
    const char *trouble_socket; // or NULL
    const char *heap_socket;    // or NULL
    uint64_t features;          // DEFAULT_FEATURES, as the recording switches changed it
    uint64_t max_bytes;         // 0 for the default
    const struct probe_options *probes;
    bool inherits;        // the variables will be added to this process's environment
    bool beside_profiler; // leave the main profiler's slot free, even if no variable fills it here
};

struct launch_variable {
    struct setting_name name;
    const char *value; // "" clears an inherited variable
};

struct launch_variables {
    struct launch_variable items[MOST_LAUNCH_VARIABLES];
    size_t count;

    // The items point into these, so the struct must not move.
    struct arena texts;
    char max_bytes[24], slower_than_ns[24], probe_limit[24], tree_depth[24];
};

// The result borrows the request's strings, and must be freed even after a failure.
bool launch_variables_make(struct launch_variables *variables, const struct launch_request *request,
                           struct error *error);
// Puts the variables into this process's environment.
bool launch_variables_apply(const struct launch_variables *variables, struct error *error);
void launch_variables_free(struct launch_variables *variables);

// The name of the variable in this process's environment that turns profilers off, or NULL.
const char *launch_variables_find_veto(void);
