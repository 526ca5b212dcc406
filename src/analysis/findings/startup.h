// Sums the JIT time of a process's ordinary methods until its start ends, to tell whether it
// started slowly and why.
#pragma once

#include "analysis/figures/assemblies.h"
#include "record/start.h"

enum {
    STARTUP_ASSEMBLIES = 3
};

// Zeroed memory is empty. Set `clock.given_ns` before the first event.
struct startup {
    struct start_clock clock;
    struct map shares; // struct startup_share, by image and class
    bool was_missed;   // the recording began with an attach, or lacks the detail that it would take
};

struct slow_start {
    struct start_end end;
    struct cost cost;
    uint64_t blocking_ns[WHY_COUNT];                // by reason
    struct cost_row assemblies[STARTUP_ASSEMBLIES]; // those that blocked longest
    size_t assembly_count;
    uint64_t slowest;  // the id of the compilation that blocked longest
    uint64_t features; // of the process
};

void startup_free(struct startup *startup);
// Takes any event. False when memory runs out.
bool startup_apply(struct startup *startup, const struct event *event);
// Leaves `slow` zeroed if the start was quick. The names are copied into the arena. False when
// memory runs out.
bool startup_judge(const struct startup *startup, const struct cursor *cursor, uint64_t now_ns,
                   struct arena *arena, struct slow_start *slow);
