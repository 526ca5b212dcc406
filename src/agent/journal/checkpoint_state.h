// The checkpoint state sums up every record that the journal was given. Each new segment opens with
// a checkpoint made from it, so that totals and verdicts stay right when older segments are
// dropped. It has no lock: the journal owns one, and uses it under its own.
#pragma once

#include "agent/journal/definition.h"
#include "record/checkpoint.h"
#include "record/running_totals.h"
#include "record/start.h"

// Zeroed memory is empty.
struct checkpoint_state {
    struct running_totals totals;
    struct ledger ledger;
    struct start_clock start;
    uint64_t highest_id;
    uint64_t after_ns;      // just after the latest record, which may have waited long for the disk
    uint64_t flags;         // enum checkpoint_flag
    struct map definitions; // by id: the creators, and the images of files and of start-up
    struct map startup;     // struct startup_share, by image and class
    struct map unfinished;  // encoded compilations, by id
    struct buffer notices;  // encoded
};

void checkpoint_state_clear(struct checkpoint_state *state);
// Adds a record, and retains those of its definitions that a checkpoint will refer to. `needs` may
// be NULL. If memory runs out, later checkpoints say that they are incomplete.
void checkpoint_state_apply(struct checkpoint_state *state, const struct record *record,
                            const struct journal_needs *needs);
// Appends a checkpoint record. The state's `definitions` must precede it in its segment.
void checkpoint_state_encode(const struct checkpoint_state *state, struct buffer *out);
