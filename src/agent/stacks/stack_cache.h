// Recognises a stack that was walked before. Asking the runtime takes 10 µs or more; following
// the frame pointers takes a hundredth of that.
#pragma once

#include "agent/core/thread.h"
#include "agent/journal/definition.h"
#include "clr/info.h"

// One managed frame, as the runtime reported it.
struct walked_frame {
    function_id function;
    uintptr_t ip;
    uintptr_t sp; // 0 if unknown
};

struct definition *stack_cache_find(const struct thread *thread, const struct native_frame *here);
// `can_unload` says that some frame's code may be freed, and its addresses reused.
void stack_cache_add(const struct thread *thread, const struct native_frame *here,
                     const struct walked_frame *frames, size_t count, struct definition *stack,
                     bool can_unload);
