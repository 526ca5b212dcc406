// Keeps the slowest calls of each probe in memory, for the sets that ask, until the set ends. Any
// thread may call these. A call's arguments are copied. Only slow_calls_finish writes, and it holds
// no lock meanwhile.
#pragma once

#include "agent/probes/probe.h"

enum {
    SLOW_CALLS_PER_PROBE = 10,
    SLOW_CALLS_IN_ALL = 2000
};

// False when memory runs out.
bool slow_calls_watch(uint64_t set, struct probe *probe, uint64_t slower_than_ns);
// Writes the set's calls of this probe into the recording, and stops watching.
void slow_calls_finish(uint64_t set, struct probe *probe);

bool slow_call_is_wanted(struct probe *probe, uint64_t duration_ns);
void slow_call_keep(struct probe *probe, const struct record_slow_call *call,
                    struct definition *stack);
