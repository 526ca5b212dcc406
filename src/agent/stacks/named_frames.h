// Names the frames that the runtime's stack walk gives, and remembers them by return address.
//
// Call it in a callback or on the worker, while the frame's code and its callee are kept loaded.
// Definitions last as long as the process.
#pragma once

#include "agent/stacks/stack_cache.h"
#include "record/frames.h"

struct named_frame {
    struct definition *function; // NULL when memory runs out
    struct stack_frame frame;
    struct arch_frame_shape shape;
    bool can_be_freed; // its code, whose addresses may then be used again
};

// `callee` is the function of the next frame inward, or 0. The frame must have metadata.
struct named_frame name_frame(const struct walked_frame *frame, function_id callee);
