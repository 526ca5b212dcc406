// What the agent knows of each thread that calls it, and room in which other modules keep their own
// state for that thread. A `struct thread` is used only by its own thread, and is freed when that
// thread ends.
#pragma once

#include "arch/arch.h"

struct thread {
    uint64_t id;
    bool compiles_in_background;
    uintptr_t stack_low, stack_high; // both 0 if unknown
};

// One module's state in every thread. It starts zeroed. All parts share the thread's allocation, so
// getting at one cannot fail and costs an addition.
struct thread_part {
    size_t size;
    // Frees what the state holds, on the thread that is ending. It may be NULL.
    void (*end)(struct thread *thread, void *state);

    size_t offset; // this and the next belong to thread.c
    struct thread_part *next;
};

// Call it before any thread is known. The part must be static. Adding it again does nothing.
void thread_part_add(struct thread_part *part);

static inline void *thread_part_of(const struct thread *thread, const struct thread_part *part)
{
    return (char *)thread + part->offset;
}

bool threads_init(void);
// NULL when memory runs out.
struct thread *thread_current(void);
// NULL if this thread has never needed one.
struct thread *thread_if_known(void);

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
