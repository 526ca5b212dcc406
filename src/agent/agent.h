// What the whole agent shares, and its start and end.
#pragma once

#include "base/clock.h"
#include "clr/info.h"

#include <stdatomic.h>

struct agent {
    struct clr_info *info;
    uint64_t started_ns; // on the monotonic clock
    uint64_t features;   // enum process_feature
    uint16_t runtime_major;
    bool is_notification_only; // another profiler holds the main slot
    atomic_bool shutting_down;
};

// Nothing in it is ever freed: callbacks arrive even while the process runs its exit handlers.
extern struct agent agent;

// The recording's clock.
static inline uint64_t agent_now(void)
{
    return clock_ns(CLOCK_MONOTONIC) - agent.started_ns;
}

// Any status but S_OK makes the runtime carry on without the agent.
hresult agent_start(void *runtime);
void agent_shut_down(void);
