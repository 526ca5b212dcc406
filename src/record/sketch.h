// Estimates the number of distinct hashes in a fixed space, by keeping only the smallest ones (a
// k-minimum-values sketch). A sketch holds no pointers, and is not thread-safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SKETCH_SIZE = 64
};

// Zeroed memory is an empty sketch.
struct sketch {
    uint32_t smallest[SKETCH_SIZE]; // ascending
    uint8_t count;
    bool is_estimate; // there were more than SKETCH_SIZE; the standard error is then 13%
};

void sketch_add(struct sketch *sketch, uint64_t hash);
void sketch_merge(struct sketch *sum, const struct sketch *part);
// Returns the number of distinct hashes. `added` is how many were added, which caps the estimate.
uint64_t sketch_distinct(const struct sketch *sketch, uint64_t added);
