// The sums of all that the journal was given, from which it makes checkpoints. Not thread-safe.
#pragma once

#include "agent/journal/journal.h"
#include "record/checkpoint.h"
#include "record/running_totals.h"

// Zeroed memory is empty.
struct checkpoint_state {
    struct running_totals totals;
    struct ledger ledger;
    uint64_t highest_id;
    uint64_t flags;         // enum checkpoint_flag
    struct map definitions; // by id: the creators, the entry image, and the images of start-up
    struct map startup;     // struct startup_share, by image plus one
    struct map unfinished;  // encoded compilations, by id
    struct buffer notices;  // encoded
};

void checkpoint_state_clear(struct checkpoint_state *state);
// `needs` may be NULL.
void checkpoint_state_apply(struct checkpoint_state *state, const struct record *record,
                            const struct journal_needs *needs);
// Appends the record. The books' `definitions` must precede it in its segment.
void checkpoint_state_encode(const struct checkpoint_state *state, uint64_t time_ns,
                             struct buffer *out);
