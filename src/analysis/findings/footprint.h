// Follows what a whole process takes: its resident memory and its mappings. It finds memory that
// grows although generated code does not.
#pragma once

#include "record/ledger.h"

enum {
    FOOTPRINT_SAMPLES = 64
};

// Zeroed memory is empty. It holds no pointers.
struct footprint {
    struct record_memory samples[FOOTPRINT_SAMPLES]; // spread evenly, and the latest
    size_t count;
    struct record_memory first_count, last_count; // of mappings
};

struct memory_growth {
    uint64_t from_bytes, to_bytes, duration_ns;
};

void footprint_apply(struct footprint *footprint, const struct record_memory *sample);
// The resident bytes of the latest sample, or 0.
uint64_t footprint_latest(const struct footprint *footprint);
// From the first sample to the highest.
uint64_t footprint_rise(const struct footprint *footprint);
// Whether resident memory rises at a steady rate, through full collections, by enough to matter.
bool footprint_grows(const struct footprint *footprint, const struct ledger_clock *clock,
                     struct memory_growth *growth);
