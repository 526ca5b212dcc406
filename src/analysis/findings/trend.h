// Reads from a population's history whether it goes on growing. It keeps no state.
#pragma once

#include "record/population.h"

enum trend {
    TREND_STEADY,    // new ones come as fast as they did, as in a leak
    TREND_LEVELLING, // ever more slowly, as in a cache that fills
    TREND_UNCLEAR,   // too few came to tell
};

// For a population that loses next to nothing, from the first thing made to the last. The
// quiet from then until `now_ns` only confirms a slowing down.
enum trend trend_of(const struct population *population, uint64_t now_ns);
// Whether the arrivals are steady even if the time since the last one is counted.
bool trend_lasts_until(const struct population *population, uint64_t now_ns);
// The least size that it had in the later half of its time, which leaves out most of the garbage
// that was waiting for a collection.
double trend_later_floor(const struct population *population);
// How many were added in a minute, over the later half of the time until `now_ns`.
double trend_per_minute(const struct population *population, uint64_t now_ns);
