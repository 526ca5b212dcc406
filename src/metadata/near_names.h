// Suggests names that are a few typing errors away from a pattern that matched nothing. A list owns
// copies of its names, and is for one thread at a time.
#pragma once

#include "metadata/probe_pattern.h"

enum {
    NEAR_NAMES_MAX = 5,
    NEAR_NAME_BYTES = 256
};

// The names that come closest to a pattern that matched nothing. A zeroed struct is an empty list.
struct near_names {
    char names[NEAR_NAMES_MAX][NEAR_NAME_BYTES]; // the best first
    unsigned distances[NEAR_NAMES_MAX];
    size_t count;
};

// Keeps a copy of the name if it is among the closest so far. This runs for every method of the
// process, so it must be quick.
void near_names_offer(struct near_names *near, const struct probe_pattern *pattern,
                      struct span name);
