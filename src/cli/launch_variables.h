// The environment variables that make a .NET process load the agent.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum {
    MOST_LAUNCH_VARIABLES = 12
};

struct launch_request {
    const char *agent;
    const char *directory;
    const char *trouble_socket; // or NULL
    bool tiers;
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
};

// The result borrows the request's strings, and must be freed even after a failure.
bool launch_variables_make(struct launch_variables *variables, const struct launch_request *request,
                           struct error *error);
// Puts them into this process's environment.
bool launch_variables_apply(const struct launch_variables *variables, struct error *error);
void launch_variables_free(struct launch_variables *variables);

// The name of the variable in this process's environment that turns profilers off, or NULL.
const char *launch_variables_find_veto(void);
