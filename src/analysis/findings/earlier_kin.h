// Joins the dynamic methods from before an attach to the creators that now make their kin
// (record/kin.h). So a leak of a week shows in a short attach, and a full cache is not taken for
// one.
#pragma once

#include "analysis/findings/clues.h"

// Zeroed memory is empty.
struct earlier_kin {
    struct map listed;  // by id: the kin of each earlier method that still lives
    struct map live;    // by kin and size: how many of those there are
    struct map evicted; // by kin
    struct map makers;  // by creator, kin and size
};

void earlier_kin_free(struct earlier_kin *kin);
// Takes any record of a process that was attached to. False when memory runs out.
bool earlier_kin_apply(struct earlier_kin *kin, const struct record *record,
                       const struct ledger_clock *clock);
// Shares the earlier methods out among the creators, by how many of their kin each keeps alive.
// `clues` has a struct clues for each creator, by its id plus one. False when memory runs out.
bool earlier_kin_share(const struct earlier_kin *kin, const struct ledger *ledger,
                       const struct map *clues);
