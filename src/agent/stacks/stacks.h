// Captures the managed stack of the calling thread, as a definition for the recording. Outside a
// callback the runtime will not name frames on the program's threads. So a hook that meets a new
// stack waits for the worker to name it, for LONGEST_HOLD_MS at most.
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
