// Works out where calls of a probed method may go on unseen, in an inlined copy.
//
// The runtime recompiles the methods that inlined a probed one, with two exceptions. It cannot
// recompile generated code, and a frame that is running keeps its code. It does not say when either
// is the case, and the agent hears of inlining only from its own arrival on. So this reads the IL
// of the method's callers, and of theirs, for as long as each of them could be inlined in turn.
#pragma once

#include "agent/runtime/modules.h"

enum {
    MOST_LOOPS_KEPT = 4
};

struct inlined_copies {
    uint64_t gaps; // enum probe_gap
    // The methods whose loops are the reason for GAP_RUNNING_LOOP; none if there are too many.
    struct method_ref loops[MOST_LOOPS_KEPT];
    size_t loop_count;
    struct buffer instead; // see probe_substitutes.h
};

struct probe;

struct copy_search {
    const struct probe *probe;
    struct inlined_copies found;
};

// Fills in what was found for each probe; the caller frees its `instead`. Only the housekeeping
// thread calls this, with no lock held.
void inlined_copies_find(struct copy_search *searches, size_t count);
// Forgets each loop whose method has been called again since the probe was placed, which shows that
// it does not run for good. Any thread may call it, while the probe is in place.
void inlined_copies_review(struct inlined_copies *copies);
