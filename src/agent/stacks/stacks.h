// The managed stack of the current thread.
#pragma once

#include "agent/core/thread.h"
#include "agent/journal/definition.h"

enum capture_place {
    FROM_CALLBACK,
    FROM_HOOK
};

// The result lasts as long as the process. NULL if the stack is empty or cannot be had.
struct definition *stack_capture(const struct thread *thread, const struct native_frame *here,
                                 enum capture_place place);
