// A reducer that keeps samples of each process's resident memory over time, together with the size
// of its live code at each sample.
//
// It owns its samples until memory_free, and borrows the totals.
#pragma once

#include "analysis/figures/totals.h"

struct memory_sample {
    uint64_t pid;
    uint64_t ordinal; // of the process
    uint64_t time_ns;
    uint64_t resident_bytes;
    uint64_t live_code_bytes;
};

// To begin, set `totals` and zero the rest.
struct memory {
    const struct totals *totals; // their reducer must run in the same pass
    struct buffer samples;       // one process after the other; those of a long run are thinned out

    // These describe the process that is being read.
    size_t first;                // the index of its first sample
    uint64_t earlier_code_bytes; // the live code of the processes before it
};

struct reducer memory_reducer(struct memory *memory);
void memory_free(struct memory *memory);

size_t memory_count(const struct memory *memory);
const struct memory_sample *memory_samples(const struct memory *memory);
