// Counts how often one site makes the same thing in one process: a body, or an assembly that cannot
// unload. A test suite runs code only a few times, too few for a finding. But where A made it once
// and B makes it at every call, a cache has gone.
#pragma once

#include "base/map.h"

// Zeroed memory is empty. A site is any key but 0.
struct repeats {
    struct map counts;   // struct repeat, by site and thing
    struct map of_site;  // the most that one process made of any one thing, by site
    struct map of_thing; // the most that one site made of it in one process
};

struct repeat {
    uint64_t site, thing;
    uint64_t process, count; // the latest process, and its count
    uint64_t most;
};

// False when memory runs out.
bool repeats_add(struct repeats *repeats, uint64_t process, uint64_t site, uint64_t thing);
// How often `before` made what the repeat is about, if the repeat is far more. Otherwise 0.
uint64_t repeats_outgrown(const struct repeats *before, const struct repeat *repeat);
void repeats_free(struct repeats *repeats);
