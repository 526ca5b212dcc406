// Finds what lies in the gap between two frames of a stack. It searches the IL under ever bolder
// rules until some path fits, and then keeps the paths that best fit the frame's machine code.
// docs/sites.md states the method. It keeps no state but the graph's.
#pragma once

#include "analysis/source/call_search.h"

// Two neighbouring frames. The images may be NULL.
struct gap {
    const struct record_function *outer, *callee;
    const struct record_image *outer_image, *callee_image;
    bool is_recompiled; // the outer frame ran a later tier
};

static inline bool gap_starts_in_generated_code(const struct gap *gap)
{
    return !gap->outer->token || !gap->outer_image || gap->outer_image->flags & IMAGE_EMITTED;
}

// Whether the agent has already seen that nothing lies between the two. This reads no file.
bool gap_is_plainly_empty(const struct gap *gap, bool outer_is_mine);

// Replaces the contents of `paths` with a struct call_path for each way that fits. Unless the gap
// starts in generated code, each path's first step is the outer frame itself.
void gap_search(struct call_graph *graph, const struct gap *gap, struct buffer *paths);
