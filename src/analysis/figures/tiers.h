// Costs by optimisation tier.
#pragma once

#include "analysis/read/pass.h"
#include "record/cost.h"

struct tiers {
    struct cost costs[TIER_COUNT];
};

struct reducer tiers_reducer(struct tiers *tiers);
