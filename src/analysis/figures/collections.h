// Garbage collections, each counted under the oldest generation that it collected.
#pragma once

#include "analysis/read/pass.h"

struct collections {
    uint64_t by_generation[3];
    uint64_t forced; // by the agent; they are among the full ones
    uint64_t forced_pause_ns;
};

struct reducer collections_reducer(struct collections *collections);
