#include "agent/probes/probe_figures.h"

#include "os/own_memory.h"

struct figures *figures_new(void)
{
    return sparse_pages_new(sizeof(struct figures));
}

void figures_clear(struct figures *figures)
{
    sparse_pages_clear(figures, sizeof *figures);
}

uint64_t figures_fingerprint(const struct figures *figures)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < FIGURE_STRIPES; i++)
        sum += figures->stripes[i].calls + figures->stripes[i].total_ns;
    return sum;
}

void figures_sum(const struct figures *figures, struct figure_sums *sums)
{
    *sums = (struct figure_sums){0};
    // Ends are read before calls, so that there are never more of them.
    for (size_t i = 0; i < FIGURE_STRIPES; i++) {
        const struct figure_stripe *stripe = &figures->stripes[i];
        sums->throws += stripe->throws;
        sums->total_ns += stripe->total_ns;
        if (stripe->max_ns > sums->max_ns)
            sums->max_ns = stripe->max_ns;
        for (size_t bucket = 0; stripe->total_ns && bucket < HISTOGRAM_BUCKETS; bucket++)
            sums->durations[bucket] += figures->durations[i][bucket];
    }
    for (size_t i = 0; i < FIGURE_STRIPES; i++)
        sums->calls += figures->stripes[i].calls;
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

void figures_report(const struct figures *figures, const struct figure_sums *baseline,
                    struct record_probe *record)
{
    static const struct figure_sums nothing;
    struct figure_sums sums;
    figures_sum(figures, &sums);
    if (!baseline)
        baseline = &nothing;
    record->calls = sums.calls - baseline->calls;
    if (record->timing == TIMING_NONE || record->timing == TIMING_TAIL_CALLS)
        return;

    size_t top = 0;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        sums.durations[bucket] -= baseline->durations[bucket];
        record->completed += sums.durations[bucket];
        top = sums.durations[bucket] ? bucket : top;
    }
    record->throws = sums.throws - baseline->throws;
    record->total_ns = sums.total_ns - baseline->total_ns;
    // The exact maximum may belong to the time before the baseline; then the bucket bounds it.
    record->max_ns = at_most(sums.max_ns, histogram_floor(top + 1) - 1);
    record->p50_ns = at_most(histogram_percentile(sums.durations, 50), record->max_ns);
    record->p99_ns = at_most(histogram_percentile(sums.durations, 99), record->max_ns);
}
