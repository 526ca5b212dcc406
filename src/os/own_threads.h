// The threads of the calling process. Any thread may call these, and none takes a lock.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    THREAD_NAME_SIZE = 17
};

// The id by which the system, and so other tools, know the calling thread.
uint64_t own_thread_id(void);
bool own_thread_name(char name[THREAD_NAME_SIZE]);
void own_thread_set_name(const char *name);
// The bounds of the calling thread's stack. On failure they are left as they were.
bool own_thread_stack(uintptr_t *low, uintptr_t *high);

// The processor that the calling thread is on just now, or any number if that is unknown.
static inline unsigned own_thread_processor(void)
{
    return (unsigned)sched_getcpu();
}

// How many processors the calling thread may run on, or 0 if that is unknown.
unsigned own_processor_count(void);

// Starts a detached thread that takes none of the process's signals.
bool own_thread_start(void *(*body)(void *));

bool own_thread_is_named(uint64_t id, const char *name);

#define THREADS_RUNNING UINT64_MAX

// THREADS_RUNNING if a thread of that name is not asleep just now. Otherwise the processor time, in
// nanoseconds, that those threads have used, which is 0 if there are none.
uint64_t own_threads_work(const char *name);

// A number that differs between the threads that live now. It costs no call.
static inline uintptr_t own_thread_mark(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}
