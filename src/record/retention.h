// Keeps a recording under its size cap. Several threads and processes may do so at once, and the
// agent is one of them.
#pragma once

#include <stdint.h>

enum {
    // This is few enough that a program which keeps crashing at its start still has time to look at
    // every folder.
    RETENTION_MOST_PROCESSES = 2000
};

// Drops the oldest segments, of any process, until the recording fits. A process's newest segment
// holds its totals, so it is dropped only with the whole process. That is the last resort, and
// happens only to a process that has ended and is not the one that started last.
void retention_enforce(const char *recording, uint64_t max_bytes);
