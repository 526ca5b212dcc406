// Keeps the first few of many rendered rows in order, for `methods --sort`, so that with --limit
// its memory does not grow with the recording.
#pragma once

#include "base/buffer.h"

#include <stdio.h>

// Rows are ordered by rising `value`, then by rising `id`.
struct rank {
    uint64_t value;
    uint64_t id;
};

// Zeroed memory but for `limit` is an empty ranking. It holds at most twice `limit` rows.
struct ranking {
    uint64_t limit; // at least 1
    struct buffer rows;
    bool has_cutoff;
    struct rank cutoff;
};

void ranking_free(struct ranking *ranking);
// False if a row of this rank is already known to fall past the limit.
bool ranking_admits(const struct ranking *ranking, struct rank rank);
// Copies the text. False when memory runs out.
bool ranking_add(struct ranking *ranking, struct rank rank, struct span text);
void ranking_print(struct ranking *ranking, FILE *out);
