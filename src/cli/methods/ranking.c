#include "cli/methods/ranking.h"

#include <stdlib.h>

struct row {
    struct rank rank;
    uint8_t *text;
    size_t size;
};

static struct row *rows_of(const struct ranking *ranking)
{
    return (void *)ranking->rows.data;
}

static size_t row_count(const struct ranking *ranking)
{
    return ranking->rows.size / sizeof(struct row);
}

static int compare_ranks(struct rank a, struct rank b)
{
    if (a.value != b.value)
        return a.value < b.value ? -1 : 1;
    return (a.id > b.id) - (a.id < b.id);
}

static int compare_rows(const void *left, const void *right)
{
    return compare_ranks(((const struct row *)left)->rank, ((const struct row *)right)->rank);
}

static void keep_first(struct ranking *ranking, size_t count)
{
    for (size_t i = count; i < row_count(ranking); i++)
        free(rows_of(ranking)[i].text);
    buffer_truncate(&ranking->rows, count * sizeof(struct row));
}

static void sort_and_trim(struct ranking *ranking)
{
    if (!row_count(ranking))
        return;
    qsort(rows_of(ranking), row_count(ranking), sizeof(struct row), compare_rows);
    if (row_count(ranking) > ranking->limit) {
        keep_first(ranking, ranking->limit);
        ranking->cutoff = rows_of(ranking)[ranking->limit - 1].rank;
        ranking->has_cutoff = true;
    }
}

void ranking_free(struct ranking *ranking)
{
    keep_first(ranking, 0);
    buffer_free(&ranking->rows);
}

bool ranking_admits(const struct ranking *ranking, struct rank rank)
{
    return !ranking->has_cutoff || compare_ranks(rank, ranking->cutoff) < 0;
}

bool ranking_add(struct ranking *ranking, struct rank rank, struct span text)
{
    uint8_t *copy = malloc(text.size);
    struct row *row = copy ? buffer_extend(&ranking->rows, sizeof *row) : NULL;
    if (!row) {
        free(copy);
        return false;
    }
    memcpy(copy, text.data, text.size);
    *row = (struct row){rank, copy, text.size};
    if (row_count(ranking) / 2 >= ranking->limit)
        sort_and_trim(ranking);
    return true;
}

void ranking_print(struct ranking *ranking, FILE *out)
{
    sort_and_trim(ranking);
    for (size_t i = 0; i < row_count(ranking) && !ferror(out); i++)
        (void)fwrite(rows_of(ranking)[i].text, 1, rows_of(ranking)[i].size, out);
}
