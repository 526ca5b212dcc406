// What the whole agent shares, and its start and end.
#pragma once

#include "base/clock.h"
#include "clr/info.h"

#include <stdatomic.h>

// The longest that an attach may hold up one of the program's first calls.
enum {
    LONGEST_HOLD_MS = 250
};

struct agent {
    struct clr_info *info;
    uint16_t runtime_major;
    char runtime_version[24];
    bool is_attached;          // it was not loaded at launch
    bool is_notification_only; // another profiler holds the main slot
    bool allows_hot_reload;
    atomic_bool shutting_down;

    atomic_uint_fast64_t session;    // its number, or 0 while the agent is idle
    atomic_uint_fast64_t started_ns; // the session's, on the monotonic clock
    atomic_uint_fast64_t features;   // enum process_feature
};

// Nothing in it is ever freed: callbacks arrive even while the process runs its exit handlers.
extern struct agent agent;

static inline bool session_is_open(void)
{
    return agent.session != 0;
}

// The recording's clock.
static inline uint64_t agent_now(void)
{
    uint64_t started_ns = agent.started_ns;
    return clock_ns(CLOCK_MONOTONIC) - started_ns;
}

// Any status but S_OK makes the runtime carry on without the agent.
hresult agent_launch(void *runtime, bool is_notification_only);
hresult agent_attach(void *runtime, bool is_notification_only);
// The runtime now sends events, and answers questions.
void agent_attach_complete(void);
void agent_shut_down(void);
