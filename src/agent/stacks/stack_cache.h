// Recognises a stack that was walked before. Asking the runtime takes 10 µs or more; following the
// frame pointers takes a hundredth of that.
//
// Each thread calls these for its own stack, and `here` is one of its live frames. The cache holds
// no references, because stacks are never freed.
#pragma once

#include "agent/core/thread.h"
#include "agent/journal/definition.h"
#include "clr/info.h"

// One managed frame, as the runtime reported it.
struct walked_frame {
    function_id function;
    uintptr_t ip;
    uintptr_t sp, fp; // 0 if unknown
};

// NULL if this stack was not added, or has been forgotten.
struct definition *stack_cache_find(const struct thread *thread, const struct native_frame *here);
// Remembers the stack that the runtime walked as `frames`, innermost first, if it can be recognised
// again. `can_unload` says that some frame's code may be freed, and its addresses reused.
void stack_cache_add(const struct thread *thread, const struct native_frame *here,
                     const struct walked_frame *frames, size_t count, struct definition *stack,
                     bool can_unload);
// A dynamic method that was on some stack has been freed. Any thread may call it.
void stack_cache_note_freed_code(void);
