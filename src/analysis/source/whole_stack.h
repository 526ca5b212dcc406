// Unpacks a recorded stack, and puts back the frames that inlining and tail calls took out of it.
// docs/sites.md says when a frame counts as inferred.
//
// The texts of the frames last as long as the `struct whole_stack` and what it borrows. Only one
// thread may use it at a time.
#pragma once

#include "analysis/source/gaps.h"

struct whole_frame {
    const struct source_method *method;
    struct source_frame source;
    bool is_recompiled;
    bool is_hidden; // it left no frame
    // Frames of the program's may be missing between this one and the next inward.
    bool has_open_gap;
};

// Set `gaps.frames`, and zero the rest.
struct whole_stack {
    struct gaps gaps;
    // The lines that are known to generate code, each paired with the keys of its own method and of
    // its callers. Where several paths fit, and only one repeats such a pair, that one is taken.
    struct map known_sites;

    // These describe the stack that was unpacked last.
    struct buffer frames; // struct whole_frame, the innermost first
    bool is_truncated;

    struct buffer recorded, paths;
    struct arena arena;
};

void whole_stack_free(struct whole_stack *stack);

// False when memory runs out.
bool whole_stack_unpack(struct whole_stack *stack, const struct cursor *cursor,
                        const struct record_stack *record);

static inline size_t whole_stack_count(const struct whole_stack *stack)
{
    return stack->frames.size / sizeof(struct whole_frame);
}

static inline const struct whole_frame *whole_stack_frames(const struct whole_stack *stack)
{
    return (const struct whole_frame *)stack->frames.data;
}
