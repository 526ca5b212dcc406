// Totals by kind of compilation, and how much of the code still lives.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"
#include "record/cost.h"

// Zeroed memory but for `is_partial` is empty totals.
struct totals {
    bool is_partial; // only some of the time is selected
    struct cost kinds[KIND_COUNT];
    uint64_t freed_bytes[KIND_COUNT];
    uint64_t statuses[STATUS_COUNT];
    uint64_t dropped_failures; // those in `statuses` that have no row
    uint64_t discarded;
    uint64_t earlier; // compiled before an attach

    // Of the process being read, to tell which frees are of selected compilations.
    const struct recorded_process *process;
    bool has_gap;           // a checkpoint stood in for some compilations, so every free counts
    struct map freeable;    // if partial: runs of 64 ids -> a bit for each selected one that lives
    struct map collectible; // module id -> its selected code bytes by kind
};

struct reducer totals_reducer(struct totals *totals);
void totals_free(struct totals *totals);

struct cost totals_sum(const struct totals *totals);
uint64_t totals_live_bytes(const struct totals *totals, enum compilation_kind kind);
uint64_t totals_all_live_bytes(const struct totals *totals);
