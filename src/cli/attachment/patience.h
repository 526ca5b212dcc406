// How long to go on waiting for a process, and what to tell the user on giving up.
#pragma once

#include "diagnostics/target.h"

enum {
    PATIENCE_TICK_MS = 50, // between two checks
    // A dying process closes its sockets a moment before it counts as dead.
    DYING_TICKS = 40,
};

struct patience {
    const struct target *target;
    const char *purpose; // follows "waiting for it to"
    unsigned seconds;
    uint64_t begun_ns;
    uint64_t seen_running_ns;
};

void patience_begin(struct patience *patience, const char *purpose, unsigned seconds);
// False once the time is up, the user has interrupted, or the process has ended or stays stopped.
bool patience_holds(struct patience *patience, struct error *error);
// Sleeps for a tick first.
bool patience_pause(struct patience *patience, struct error *error);
