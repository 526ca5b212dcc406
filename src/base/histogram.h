// Buckets for durations: exact below 16 ns, then eight to each doubling.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    HISTOGRAM_BUCKETS = 8 * 44
}; // the last takes all from about 18 hours up

static inline size_t histogram_bucket(uint64_t value)
{
    if (value < 16)
        return (size_t)value;
    unsigned shift = 60U - (unsigned)__builtin_clzll(value);
    size_t bucket = (size_t)shift * 8 + (size_t)(value >> shift);
    return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

// The smallest value in a bucket.
uint64_t histogram_floor(size_t bucket);
// The middle of the bucket that holds the percentile, so within 6.3% of it. 0 if there is no value.
uint64_t histogram_percentile(const uint64_t counts[HISTOGRAM_BUCKETS], unsigned percent);
