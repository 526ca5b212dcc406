// Costs summed by name.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/cost.h"

struct tally_row {
    struct span name;
    struct cost cost;
    unsigned marks; // the owner's
};

// Zeroed memory is an empty tally.
struct tally {
    struct map by_name;
    struct buffer rows; // pointers into the arena
    struct arena arena;
    struct tally_row *latest; // that tally_insert gave, which is likely to be asked for again
};

void tally_free(struct tally *tally);
struct tally_row *tally_find(const struct tally *tally, struct span name);
// Finds the row, or adds it. NULL when memory runs out.
struct tally_row *tally_insert(struct tally *tally, struct span name);

// Puts the rows in order of falling JIT time.
void tally_sort(struct tally *tally);
size_t tally_count(const struct tally *tally);
const struct tally_row *tally_at(const struct tally *tally, size_t index);
