// When each compilation's code was freed. A first pass gathers it, at 8 bytes for each freed one.
#pragma once

#include "analysis/pass.h"
#include "base/map.h"

struct lifetimes {
    struct map pages;   // runs of neighbouring ids -> their times
    struct map unloads; // module -> time
};

struct reducer lifetimes_reducer(struct lifetimes *lifetimes);
void lifetimes_free(struct lifetimes *lifetimes);

// False if the code of the event's compilation was never freed.
bool lifetimes_find(const struct lifetimes *lifetimes, const struct event *event,
                    uint64_t *freed_ns);
