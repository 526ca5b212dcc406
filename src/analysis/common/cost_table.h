// A cost table sums the costs of compilations by name, such as that of an assembly.
//
// The table owns its rows and copies of their names. A row keeps its address until the table is
// freed.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/cost.h"

struct cost_row {
    struct span name;
    struct cost cost;
    unsigned marks; // flags that the table's user defines, such as enum assembly_mark
};

// A zeroed struct is an empty table.
struct cost_table {
    struct map by_name;
    struct buffer rows; // pointers into the arena
    struct arena arena;
    struct cost_row *latest; // the row last inserted, which is often asked for again
};

void cost_table_free(struct cost_table *costs);
struct cost_row *cost_table_find(const struct cost_table *costs, struct span name);
// Finds the row, or adds it. Returns NULL when memory runs out.
struct cost_row *cost_table_insert(struct cost_table *costs, struct span name);

// Sorts the rows by JIT time, the largest first. Until then they are in the order of insertion.
void cost_table_sort(struct cost_table *costs);
size_t cost_table_count(const struct cost_table *costs);
const struct cost_row *cost_table_at(const struct cost_table *costs, size_t index);
