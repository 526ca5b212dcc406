// Each process's resident memory over time, beside its live code.
#pragma once

#include "analysis/figures/totals.h"

struct memory_sample {
    uint64_t pid;
    uint64_t ordinal; // of the process
    uint64_t time_ns;
    uint64_t resident_bytes;
    uint64_t live_code_bytes;
};

// Zeroed memory but for `totals` is empty.
struct memory {
    const struct totals *totals; // fed by the same pass
    struct buffer samples;       // process by process; a long run's are thinned out

    // Of the process being read.
    size_t first;
    uint64_t earlier_code_bytes; // live in the processes before it
};

struct reducer memory_reducer(struct memory *memory);
void memory_free(struct memory *memory);

size_t memory_count(const struct memory *memory);
const struct memory_sample *memory_samples(const struct memory *memory);
