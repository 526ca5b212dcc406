// Writes and reads the list of the JIT's decisions on inlining, which a compilation's record holds.
// The spans of one that was read point into the list. Any thread may call these functions.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

// A decision without a callee says that the list was cut short there.
struct inlining_decision {
    struct span callee;
    struct span refusal; // the JIT's own words; empty if it inlined the callee
};

static inline void inlining_append(struct buffer *list, struct inlining_decision decision)
{
    buffer_append_counted(list, decision.callee);
    buffer_append_counted(list, decision.refusal);
}

static inline bool inlining_next(struct reader *list, struct inlining_decision *decision)
{
    decision->callee = reader_counted(list);
    decision->refusal = reader_counted(list);
    return !list->failed;
}
