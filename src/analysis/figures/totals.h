// A reducer that keeps the totals: the costs summed by kind of compilation, and how much of the
// code is still alive.
//
// Its state owns two maps until totals_free.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"
#include "record/cost.h"

// To begin, set `is_partial` and zero the rest.
struct totals {
    bool is_partial; // only some of the time is selected
    struct cost kinds[KIND_COUNT];
    uint64_t freed_bytes[KIND_COUNT];
    uint64_t statuses[STATUS_COUNT];
    uint64_t dropped_failures; // the failures in `statuses` whose rows were dropped
    uint64_t discarded;        // compilations whose code the runtime did not use
    uint64_t earlier;          // compiled before an attach

    // These describe the process that is being read. They tell which frees belong to selected
    // compilations.
    const struct recorded_process *process;
    bool has_dropped_rows; // if so, the ids are unknown, and every free counts
    // Only if `is_partial`: for each run of 64 ids, a bit for each selected compilation that is
    // alive.
    struct map freeable;
    // For each collectible module's id, the selected bytes of its code by kind.
    struct map collectible;
};

struct reducer totals_reducer(struct totals *totals);
void totals_free(struct totals *totals);

struct cost totals_sum(const struct totals *totals);
uint64_t totals_live_bytes(const struct totals *totals, enum compilation_kind kind);
uint64_t totals_all_live_bytes(const struct totals *totals);
