// A histogram of durations. Its buckets are exact below 16 ns, and then there are eight to each
// doubling. The counts are the caller's; these functions keep no state, and any thread may call
// them.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    // The last bucket takes everything from about 18 hours up.
    HISTOGRAM_BUCKETS = 8 * 44
};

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
// Returns the middle of the bucket that holds the percentile, which is within 6.3% of the true
// value. Returns 0 for an empty histogram.
uint64_t histogram_percentile(const uint64_t counts[HISTOGRAM_BUCKETS], unsigned percent);
