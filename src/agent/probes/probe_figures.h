// A probe's counters. Each processor writes to its own stripe, so threads do not slow each other.
// Any thread may count or sum, without a lock.
#pragma once

#include "base/histogram.h"
#include "os/own_threads.h"
#include "record/probe_records.h"

#include <stdatomic.h>

enum {
    FIGURE_STRIPES = 8
};

struct figure_stripe {
    _Alignas(128) atomic_uint_fast64_t calls;
    atomic_uint_fast64_t throws, total_ns, max_ns;
};

// Figures are never freed, because a call that began under a probe may end long after it.
struct figures {
    struct figure_stripe stripes[FIGURE_STRIPES];
    atomic_uint_fast64_t durations[FIGURE_STRIPES][HISTOGRAM_BUCKETS];
};

struct figure_sums {
    uint64_t calls, throws, total_ns, max_ns;
    uint64_t durations[HISTOGRAM_BUCKETS];
};

// NULL when memory runs out. Pages cost nothing until they are written.
struct figures *figures_new(void);
// Zeroes them, and gives their pages back.
void figures_clear(struct figures *figures);
// A number that is cheap to get, and changes whenever a figure does.
uint64_t figures_fingerprint(const struct figures *figures);
void figures_sum(const struct figures *figures, struct figure_sums *sums);
// Fills in what has happened since `baseline`, which may be NULL.
void figures_report(const struct figures *figures, const struct figure_sums *baseline,
                    struct record_probe *record);

static inline unsigned figures_stripe(void)
{
    return own_thread_processor() % FIGURE_STRIPES;
}

// How many calls this processor's stripe has counted.
static inline uint64_t figures_calls_here(const struct figures *figures)
{
    return atomic_load_explicit(&figures->stripes[figures_stripe()].calls, memory_order_relaxed);
}

// Returns the same, with this call.
static inline uint64_t figures_add_call(struct figures *figures)
{
    atomic_uint_fast64_t *calls = &figures->stripes[figures_stripe()].calls;
    return atomic_fetch_add_explicit(calls, 1, memory_order_relaxed) + 1;
}

// Ends are added with release order, so that whoever sees one also sees its call.
static inline void figures_add_end(struct figures *figures, uint64_t duration_ns, bool threw)
{
    unsigned index = figures_stripe();
    struct figure_stripe *stripe = &figures->stripes[index];
    atomic_fetch_add_explicit(&figures->durations[index][histogram_bucket(duration_ns)], 1,
                              memory_order_release);
    atomic_fetch_add_explicit(&stripe->total_ns, duration_ns, memory_order_release);
    if (threw)
        stripe->throws++;
    uint64_t max_ns = atomic_load_explicit(&stripe->max_ns, memory_order_relaxed);
    while (duration_ns > max_ns &&
           !atomic_compare_exchange_weak(&stripe->max_ns, &max_ns, duration_ns))
        continue;
}
