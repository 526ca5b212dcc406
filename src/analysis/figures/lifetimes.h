// When each compilation's code was freed. A first pass gathers it, at 8 bytes for each freed one.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"

struct lifetimes {
    struct map pages;   // runs of neighbouring ids -> their times
    struct map unloads; // module -> time
};

struct reducer lifetimes_reducer(struct lifetimes *lifetimes);
// A pass of its own, which reads past the selection's end: code may be freed after it. Fills a
// zeroed `survey`, and fails if there is nothing to read. The caller frees both whatever happens.
bool lifetimes_read(struct lifetimes *lifetimes, const struct recording *recording,
                    const struct selection *selection, struct survey *survey, struct error *error);
void lifetimes_free(struct lifetimes *lifetimes);

// False if the code of the event's compilation was never freed.
bool lifetimes_find(const struct lifetimes *lifetimes, const struct event *event,
                    uint64_t *freed_ns);
