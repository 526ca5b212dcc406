#include "base/histogram.h"

uint64_t histogram_floor(size_t bucket)
{
    return bucket < 16 ? bucket : (uint64_t)(8 + bucket % 8) << (bucket / 8 - 1);
}

uint64_t histogram_percentile(const uint64_t counts[HISTOGRAM_BUCKETS], unsigned percent)
{
    uint64_t total = 0;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        total += counts[i];
    uint64_t rank = (total * percent + 99) / 100;
    uint64_t seen = 0;
    for (size_t i = 0; total && i < HISTOGRAM_BUCKETS; i++) {
        seen += counts[i];
        if (seen >= rank && counts[i])
            return (histogram_floor(i) + histogram_floor(i + 1)) / 2;
    }
    return 0;
}
