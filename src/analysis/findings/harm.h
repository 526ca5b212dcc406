// Weighs what a finding costs, so that the worst comes first. It keeps no state.
#pragma once

#include "analysis/findings/verdict.h"

struct harm {
    uint64_t held_bytes;       // on the managed heap and off it
    uint64_t bytes_per_minute; // by which that grows
    bool is_measured;          // a walk of the heap gave most of it; otherwise it is an estimate
    double cpu_share;          // of one core, spent in the JIT
};

// `most_bytes` bounds an estimate; it is 0 if nothing does.
struct harm harm_of(const struct verdict *verdict, const struct creator_stats *stats,
                    const struct clues *clues, const struct circumstances *around,
                    uint64_t most_bytes);
void harm_add(struct harm *sum, const struct harm *part);
// One number for ranking: the bytes held ten minutes from now, where 1% of a core counts as 1 MB.
double harm_score(const struct harm *harm, enum finding_kind kind);
