// Garbage collections, each counted under the oldest generation that it collected.
#pragma once

#include "analysis/pass.h"

struct collections {
    uint64_t by_generation[3];
};

struct reducer collections_reducer(struct collections *collections);
