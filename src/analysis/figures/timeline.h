// Costs over time, by the start of each compilation. The buckets double in width as time goes on.
#pragma once

#include "analysis/read/pass.h"
#include "record/cost.h"

enum {
    TIMELINE_BUCKETS = 78 // an indented line of them fits 80 columns
};

// Zeroed memory but for `start_ns` is an empty timeline.
struct timeline {
    uint64_t start_ns;
    unsigned doublings;
    size_t count;
    struct cost buckets[TIMELINE_BUCKETS];
};

struct reducer timeline_reducer(struct timeline *timeline);
// Makes the buckets reach that far, and returns the index of the one that holds the time.
size_t timeline_reach(struct timeline *timeline, uint64_t time_ns);
uint64_t timeline_bucket_ns(const struct timeline *timeline);
