// A reducer that sums costs by optimisation tier. Its state is the caller's zeroed struct, which
// needs no freeing.
#pragma once

#include "analysis/read/pass.h"
#include "record/cost.h"

struct tiers {
    struct cost costs[TIER_COUNT];
};

struct reducer tiers_reducer(struct tiers *tiers);
