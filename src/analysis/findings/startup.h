// Sums the JIT time of a process's ordinary methods in its first minute, to tell whether it started
// slowly.
#pragma once

#include "analysis/figures/assemblies.h"

enum {
    STARTUP_ASSEMBLIES = 3
};

// Zeroed memory is empty.
struct startup {
    struct cost_table assemblies;
    struct cost cost;
    uint64_t slowest;
    uint64_t slowest_ns;
    bool was_missed; // the recording began with an attach
};

struct slow_start {
    struct cost cost;
    uint64_t precompilable_ns; // the blocking time in assemblies that lack ReadyToRun code
    struct cost_row assemblies[STARTUP_ASSEMBLIES]; // those that blocked longest
    size_t assembly_count;
    uint64_t slowest; // the id of the compilation that blocked longest
};

void startup_free(struct startup *startup);
// Takes any event. False when memory runs out.
bool startup_apply(struct startup *startup, const struct event *event);
// False if the start was quick. The names last as long as `startup`.
bool startup_judge(const struct startup *startup, struct slow_start *slow);
