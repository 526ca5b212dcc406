// How long to go on waiting for a process, and what to tell the user on giving up.
#pragma once

#include "diagnostics/target.h"

enum {
    WAITER_TICK_MS = 50, // between two checks
    // A dying process closes its sockets a moment before it counts as dead.
    DYING_TICKS = 40,
};

struct waiter {
    const struct target *target;
    const char *purpose; // follows "waiting for it to"
    unsigned seconds;
    uint64_t begun_ns;
    uint64_t seen_running_ns;
};

void waiter_begin(struct waiter *waiter, const char *purpose, unsigned seconds);
// False once the time is up, the user has interrupted, or the process has ended or stays stopped.
bool waiter_may_go_on(struct waiter *waiter, struct error *error);
// Sleeps for a tick first.
bool waiter_pause(struct waiter *waiter, struct error *error);
