// Chooses among the paths through a gap by what the outer frame's machine code mentions. Each
// function removes paths from a buffer of struct call_path, and leaves at least one. They keep no
// state.
#pragma once

#include "analysis/source/call_search.h"

static inline size_t paths_count(const struct buffer *paths)
{
    return paths->failed ? 0 : paths->size / sizeof(struct call_path);
}

// The method that the frame's own call names. Its token is 0 if the call names none.
struct mention this_call_of(struct span mentions);
// How often the statement calls that method.
size_t this_call_repeats(struct span mentions);

void paths_keep_best_fits(struct buffer *paths, struct span mentions);

// How far the order of calls in machine code follows that in the IL.
enum code_order {
    ORDER_OF_IL,
    ORDER_OPTIMISED,   // only among calls with no branch between them
    ORDER_PRECOMPILED, // likewise, and calls that have not yet run are not mentioned
};

// Chooses among the paths of a search that has listed them.
void paths_choose_by_position(struct call_search *search, enum code_order order);
