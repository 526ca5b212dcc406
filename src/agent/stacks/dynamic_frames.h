// Finds and names the frames of dynamic methods, which the runtime's stack walk leaves out. They
// matter because a framework calls the program's code through them, and the JIT inlines it there.
//
// Definitions last as long as the process. Any thread may call these, on the terms that each gives.
#pragma once

#include "agent/stacks/named_frames.h"

enum {
    DYNAMIC_NAME_UNITS = 96,
    DYNAMIC_SIGNATURE_BYTES = 96
};

// A copy of all that naming needs, since the method may be freed before it is named.
struct dynamic_frame {
    struct walked_frame walked;
    struct arch_frame_shape shape;
    struct clr_code_range code;
    module_id module;
    clr_char name[DYNAMIC_NAME_UNITS];
    uint8_t signature[DYNAMIC_SIGNATURE_BYTES];
    size_t signature_size;
};

// Whether frames that the walk left out lie between these two. It reads no memory.
bool dynamic_frame_may_lie_between(const struct walked_frame *inner, struct arch_frame_shape shape,
                                   const struct walked_frame *outer);
// Finds the method without metadata that called `inner`. False if something else did. The stack's
// thread must stand still meanwhile, and be the caller only in a callback. This takes none of the
// runtime's locks.
bool dynamic_frame_find(const struct walked_frame *inner, struct arch_frame_shape shape,
                        const struct walked_frame *outer, struct dynamic_frame *found);
// Whether it is one of the runtime's stubs, which stacks leave out.
bool dynamic_frame_is_stub(const struct dynamic_frame *frame);
// In a callback or on the worker, while assemblies are kept from unloading.
struct named_frame dynamic_frame_name(const struct dynamic_frame *frame);

// As a dynamic method's compilation ends: the methods that the JIT asked to inline into it.
void dynamic_frames_note_inlinees(function_id function, const struct method_ref *inlinees,
                                  size_t count);
void dynamic_frames_forget(function_id function);
