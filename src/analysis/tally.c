#include "analysis/tally.h"

#include "base/hash.h"

#include <stdlib.h>

struct place {
    struct tally_row *row;
};

void tally_free(struct tally *tally)
{
    map_free(&tally->by_name);
    buffer_free(&tally->rows);
    arena_free(&tally->arena);
    tally->latest = NULL;
}

struct tally_row *tally_find(const struct tally *tally, struct span name)
{
    return map_get(&tally->by_name, hash_key(name, 0));
}

static struct tally_row *find_or_add(struct tally *tally, struct span name)
{
    struct tally_row *row = tally_find(tally, name);
    if (row)
        return row;
    row = arena_allocate(&tally->arena, sizeof *row);
    if (!row)
        return NULL;
    row->name = arena_copy(&tally->arena, name);
    if (!row->name.data || !map_put(&tally->by_name, hash_key(name, 0), row))
        return NULL;
    buffer_append(&tally->rows, &(struct place){row}, sizeof(struct place));
    return tally->rows.failed ? NULL : row;
}

struct tally_row *tally_insert(struct tally *tally, struct span name)
{
    if (!tally->latest || !span_equals(tally->latest->name, name))
        tally->latest = find_or_add(tally, name);
    return tally->latest;
}

static int costliest_first(const void *left, const void *right)
{
    const struct tally_row *a = ((const struct place *)left)->row;
    const struct tally_row *b = ((const struct place *)right)->row;
    if (a->cost.jit_ns != b->cost.jit_ns)
        return a->cost.jit_ns > b->cost.jit_ns ? -1 : 1;
    return strcmp((const char *)a->name.data, (const char *)b->name.data);
}

void tally_sort(struct tally *tally)
{
    if (tally->rows.size)
        qsort(tally->rows.data, tally_count(tally), sizeof(struct place), costliest_first);
}

size_t tally_count(const struct tally *tally)
{
    return tally->rows.size / sizeof(struct place);
}

const struct tally_row *tally_at(const struct tally *tally, size_t index)
{
    const struct place *places = (const void *)tally->rows.data;
    return places[index].row;
}
