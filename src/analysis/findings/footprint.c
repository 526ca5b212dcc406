#include "analysis/findings/footprint.h"

#include "base/clock.h"

enum {
    PARTS = 4, // the first is taken up by the start, and the others must all rise
    LEAST_COLLECTIONS = 3,
    LEAST_RISE_BYTES = 64000000
};

#define LEAST_DURATION_NS (3 * NS_PER_SECOND)

// Drops the sample whose neighbours are closest together.
static void thin(struct footprint *footprint)
{
    struct record_memory *samples = footprint->samples;
    size_t dropped = 1;
    for (size_t i = 2; i + 1 < footprint->count; i++)
        if (samples[i + 1].time_ns - samples[i - 1].time_ns <
            samples[dropped + 1].time_ns - samples[dropped - 1].time_ns)
            dropped = i;
    memmove(samples + dropped, samples + dropped + 1,
            (--footprint->count - dropped) * sizeof *samples);
}

void footprint_apply(struct footprint *footprint, const struct record_memory *sample)
{
    if (footprint->count && sample->time_ns < footprint->samples[footprint->count - 1].time_ns)
        return;
    if (footprint->count == FOOTPRINT_SAMPLES)
        thin(footprint);
    footprint->samples[footprint->count++] = *sample;
    if (sample->mappings && !footprint->first_count.mappings)
        footprint->first_count = *sample;
    if (sample->mappings)
        footprint->last_count = *sample;
}

uint64_t footprint_latest(const struct footprint *footprint)
{
    return footprint->count ? footprint->samples[footprint->count - 1].resident_bytes : 0;
}

uint64_t footprint_rise(const struct footprint *footprint)
{
    uint64_t first = footprint->samples[0].resident_bytes;
    uint64_t peak = first;
    for (size_t i = 0; i < footprint->count; i++)
        peak = footprint->samples[i].resident_bytes > peak ? footprint->samples[i].resident_bytes
                                                           : peak;
    return peak - first;
}

// The least that was resident from that time on, which leaves out garbage that came and went.
static uint64_t floor_from(const struct footprint *footprint, uint64_t time_ns)
{
    uint64_t floor = footprint->samples[footprint->count - 1].resident_bytes;
    for (size_t i = 0; i < footprint->count; i++)
        if (footprint->samples[i].time_ns >= time_ns &&
            footprint->samples[i].resident_bytes < floor)
            floor = footprint->samples[i].resident_bytes;
    return floor;
}

bool footprint_grows(const struct footprint *footprint, const struct ledger_clock *clock,
                     struct memory_growth *growth)
{
    uint64_t end_ns = footprint->count ? footprint->samples[footprint->count - 1].time_ns : 0;
    if (end_ns < LEAST_DURATION_NS || clock->ended_epoch < LEAST_COLLECTIONS ||
        clock->ended_ns[0] < end_ns / 2)
        return false;
    uint64_t part_ns = end_ns / PARTS;
    *growth = (struct memory_growth){floor_from(footprint, part_ns), floor_from(footprint, end_ns),
                                     end_ns - part_ns};
    uint64_t rise = growth->to_bytes - growth->from_bytes;
    bool is_steady = true;
    for (uint64_t i = 1; i < PARTS; i++)
        is_steady &=
            floor_from(footprint, (i + 1) * part_ns) - floor_from(footprint, i * part_ns) >=
            rise / PARTS / 2;
    return is_steady && rise >= LEAST_RISE_BYTES && rise >= growth->from_bytes;
}
