// What the agent keeps for each thread that calls it, and the chain of its native frames.
#pragma once

#include "record/probe_records.h"

struct thread {
    uint64_t id;
    bool compiles_in_background;
    uintptr_t stack_low, stack_high; // both 0 if unknown
    struct active_jit *jit;          // the innermost compilation in flight
    // The outermost of those that are known to have failed, but are not written yet, and since
    // when.
    const struct active_jit *abandoned;
    uint64_t abandoned_ns;

    // Left by one hook for the next, or for a callback.
    uint64_t new_method_name;
    struct definition *new_method_stack;
    bool new_method_is_regex;
    struct buffer pattern; // of the regex that is being compiled just now
    struct buffer load_context;
    uintptr_t loading_slot; // see loaded_bytes.h
    uint64_t loading_session;
    struct source *next_source;
    struct record_slow_call slow_call;
    struct buffer slow_arguments;
};

bool threads_init(void);
// NULL when memory runs out.
struct thread *thread_current(void);
// NULL if this thread has never needed one.
struct thread *thread_if_known(void);

// What a frame pointer points at. The runtime, the agent and most managed code keep one.
struct native_frame {
    const struct native_frame *caller;
    uintptr_t return_address;
};

#define CURRENT_NATIVE_FRAME() ((const struct native_frame *)__builtin_frame_address(0))

// Code without frame pointers leaves any value in the chain, so each link is checked to lie
// further out on this thread's stack. NULL where the chain ends.
static inline const struct native_frame *native_frame_caller(const struct thread *thread,
                                                             const struct native_frame *frame)
{
    uintptr_t here = (uintptr_t)frame;
    uintptr_t next = (uintptr_t)frame->caller;
    bool is_sound = here >= thread->stack_low && next > here && next % sizeof(uintptr_t) == 0 &&
                    next < thread->stack_high && thread->stack_high - next >= sizeof *frame;
    return is_sound ? frame->caller : NULL;
}
