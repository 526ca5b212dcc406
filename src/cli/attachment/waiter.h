// A waiter decides how long to go on waiting for a process, and tells the user why it gave up.
//
// It borrows the target and the text of its purpose, and is for one thread.
#pragma once

#include "diagnostics/target.h"

enum {
    WAITER_TICK_MS = 50, // between two checks
    // How many ticks to wait after a hang-up. A dying process closes its sockets a moment before it
    // counts as ended.
    DYING_TICKS = 40,
};

struct waiter {
    const struct target *target;
    const char *purpose; // completes "waiting for it to"
    unsigned seconds;
    uint64_t begun_ns;
    uint64_t seen_running_ns;
};

// Starts a new wait of at most `seconds`.
void waiter_begin(struct waiter *waiter, const char *purpose, unsigned seconds);
// Fails, with the reason, once the time is up, the user has interrupted, or the process has ended
// or stays stopped.
bool waiter_may_go_on(struct waiter *waiter, struct error *error);
// Sleeps for one tick, and then calls waiter_may_go_on.
bool waiter_pause(struct waiter *waiter, struct error *error);
