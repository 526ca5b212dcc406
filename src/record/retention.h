// Keeps a recording under its size cap.
#pragma once

#include <stdint.h>

enum {
    // Few enough for a process to look them all over in the moment before it crashes again.
    RETENTION_MOST_PROCESSES = 2000
};

// Drops the oldest segments, of any process, until the recording fits. A process's newest segment
// holds its totals, and goes only with the whole process: as a last resort, once it has ended, and
// never if it started last. Safe to call from several processes at once, and inside the agent.
void retention_enforce(const char *recording, uint64_t max_bytes);
