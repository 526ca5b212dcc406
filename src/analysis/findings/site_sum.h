// Adds up the creators of one site, or of one of its callers, into a row. A line may use several
// generators, so the row's label and examples come from the creators that made what its verdict
// counts. It keeps no state.
#pragma once

#include "analysis/findings/site_row.h"

// One creator. It borrows from the ledger and the sites.
struct site_member {
    uint64_t creator;
    const struct origin *origin; // NULL if the creator is unknown
    const struct creator_stats *stats;
    const struct clues *clues;
    uint64_t order; // for whoever sorts the members
};

struct site_members {
    struct site_member *items;
    size_t count;
};

// Sorts by `order`, and then by creator.
void site_members_sort(struct site_members members);
// Takes from sorted members the first run that has one `order`.
struct site_members site_members_take_run(struct site_members *rest);

struct verdict site_members_verdict(struct site_members members,
                                    const struct circumstances *around);
// Fills in the row's origin, stats, examples and verdict, and gives the sum of the members' clues.
// The origin's texts stay borrowed.
struct clues site_sum(struct site_row *row, struct site_members members,
                      const struct circumstances *around);
