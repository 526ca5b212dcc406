// A reducer that counts garbage collections, each under the oldest generation that it collected.
// Its state is the caller's zeroed struct, which needs no freeing.
#pragma once

#include "analysis/read/pass.h"

struct collections {
    uint64_t by_generation[3];
    uint64_t forced; // how many of the full collections the agent forced
    uint64_t forced_pause_ns;
};

struct reducer collections_reducer(struct collections *collections);
