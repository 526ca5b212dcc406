// A reducer that sums costs over time, by the start of each compilation. There is a fixed number of
// buckets. They start 1 ms wide, and double in width whenever a time lies beyond the last one.
//
// Its state is the caller's struct, which needs no freeing.
#pragma once

#include "analysis/read/pass.h"
#include "record/cost.h"

enum {
    TIMELINE_BUCKETS = 78 // so that an indented line with a character for each fits 80 columns
};

// To begin, set `start_ns` and zero the rest.
struct timeline {
    uint64_t start_ns;
    unsigned doublings;
    size_t count; // how many buckets are in use
    struct cost buckets[TIMELINE_BUCKETS];
};

struct reducer timeline_reducer(struct timeline *timeline);
// Widens the buckets until they cover the time, and returns the index of the bucket that holds it.
size_t timeline_reach(struct timeline *timeline, uint64_t time_ns);
uint64_t timeline_bucket_ns(const struct timeline *timeline);
