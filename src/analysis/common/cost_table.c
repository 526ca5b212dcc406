#include "analysis/common/cost_table.h"

#include "base/hash.h"

#include <stdlib.h>

struct row_pointer {
    struct cost_row *row;
};

void cost_table_free(struct cost_table *costs)
{
    map_free(&costs->by_name);
    buffer_free(&costs->rows);
    arena_free(&costs->arena);
    costs->latest = NULL;
}

struct cost_row *cost_table_find(const struct cost_table *costs, struct span name)
{
    return map_get(&costs->by_name, hash_key(name, 0));
}

static struct cost_row *find_or_add(struct cost_table *costs, struct span name)
{
    struct cost_row *row = cost_table_find(costs, name);
    if (row)
        return row;
    row = arena_allocate(&costs->arena, sizeof *row);
    if (!row)
        return NULL;
    row->name = arena_copy(&costs->arena, name);
    if (!row->name.data || !map_put(&costs->by_name, hash_key(name, 0), row))
        return NULL;
    buffer_append(&costs->rows, &(struct row_pointer){row}, sizeof(struct row_pointer));
    return costs->rows.failed ? NULL : row;
}

struct cost_row *cost_table_insert(struct cost_table *costs, struct span name)
{
    if (!costs->latest || !span_equals(costs->latest->name, name))
        costs->latest = find_or_add(costs, name);
    return costs->latest;
}

static int costliest_first(const void *left, const void *right)
{
    const struct cost_row *a = ((const struct row_pointer *)left)->row;
    const struct cost_row *b = ((const struct row_pointer *)right)->row;
    if (a->cost.jit_ns != b->cost.jit_ns)
        return a->cost.jit_ns > b->cost.jit_ns ? -1 : 1;
    return strcmp((const char *)a->name.data, (const char *)b->name.data);
}

void cost_table_sort(struct cost_table *costs)
{
    if (costs->rows.size)
        qsort(costs->rows.data, cost_table_count(costs), sizeof(struct row_pointer),
              costliest_first);
}

size_t cost_table_count(const struct cost_table *costs)
{
    return costs->rows.size / sizeof(struct row_pointer);
}

const struct cost_row *cost_table_at(const struct cost_table *costs, size_t index)
{
    const struct row_pointer *pointers = (const void *)costs->rows.data;
    return pointers[index].row;
}
