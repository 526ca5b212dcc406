// Costs summed by name.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/cost.h"

struct cost_row {
    struct span name;
    struct cost cost;
    unsigned marks; // the owner's
};

// Zeroed memory is an empty tally.
struct cost_table {
    struct map by_name;
    struct buffer rows; // pointers into the arena
    struct arena arena;
    struct cost_row *latest; // that tally_insert gave, which is likely to be asked for again
};

void cost_table_free(struct cost_table *costs);
struct cost_row *cost_table_find(const struct cost_table *costs, struct span name);
// Finds the row, or adds it. NULL when memory runs out.
struct cost_row *cost_table_insert(struct cost_table *costs, struct span name);

// Puts the rows in order of falling JIT time.
void cost_table_sort(struct cost_table *costs);
size_t cost_table_count(const struct cost_table *costs);
const struct cost_row *cost_table_at(const struct cost_table *costs, size_t index);
