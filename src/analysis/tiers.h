// Costs by optimisation tier.
#pragma once

#include "analysis/cost.h"
#include "analysis/pass.h"

struct tiers {
    struct cost costs[TIER_COUNT];
};

struct reducer tiers_reducer(struct tiers *tiers);
