// A reducer that remembers when each compilation's code was freed. A free is recorded long after
// its compilation, so an output that shows both in one row gathers the frees in a first pass.
//
// Its state starts zeroed, and holds about 8 bytes for each freed compilation until lifetimes_free.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"

struct lifetimes {
    struct map pages;   // for each run of neighbouring compilation ids, an array of times
    struct map unloads; // the time, by module id
};

struct reducer lifetimes_reducer(struct lifetimes *lifetimes);
// Runs a pass with only this reducer. It reads past the end of the selection, because selected code
// may be freed later. It fills in `survey`, which must be zeroed, and fails if there is nothing to
// read. The caller frees the lifetimes and the survey even after a failure.
bool lifetimes_read(struct lifetimes *lifetimes, const struct recording *recording,
                    const struct selection *selection, struct survey *survey, struct error *error);
void lifetimes_free(struct lifetimes *lifetimes);

// Gives the time at which the code of the event's compilation was freed. Returns false if it never
// was.
bool lifetimes_find(const struct lifetimes *lifetimes, const struct event *event,
                    uint64_t *freed_ns);
