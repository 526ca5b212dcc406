#include "agent/core/thread.h"

#include "agent/core/degradation.h"
#include "clr/internals.h"
#include "os/glibc.h"
#include "os/own_threads.h"

#include <stddef.h>
#include <stdlib.h>

// This is a key and not a _Thread_local, because glibc aborts when it cannot allocate such a
// variable for a library that was loaded late.
static pthread_key_t key;
static struct thread_part *parts;
static size_t thread_size = sizeof(struct thread);

void thread_part_add(struct thread_part *part)
{
    if (part->offset)
        return;
    size_t alignment = _Alignof(max_align_t);
    part->offset = (thread_size + alignment - 1) / alignment * alignment;
    thread_size = part->offset + part->size;
    part->next = parts;
    parts = part;
}

static void thread_ended(void *thread)
{
    for (const struct thread_part *part = parts; part; part = part->next)
        if (part->end)
            part->end(thread, thread_part_of(thread, part));
    free(thread);
}

bool threads_init(void)
{
    return pthread_key_create(&key, thread_ended) == 0;
}

static bool is_tiering_thread(void)
{
    char name[THREAD_NAME_SIZE];
    if (!own_thread_name(name))
        degradation_note(DEGRADATION_THREAD);
    return span_starts_with(span_of(name), CLR_TIERING_THREAD_PREFIX);
}

struct thread *thread_if_known(void)
{
    return pthread_getspecific(key);
}

struct thread *thread_current(void)
{
    struct thread *thread = thread_if_known();
    if (thread)
        return thread;
    thread = calloc(1, thread_size);
    if (!thread || pthread_setspecific(key, thread) != 0) {
        degradation_note(DEGRADATION_THREAD);
        free(thread);
        return NULL;
    }
    thread->id = own_thread_id();
    thread->compiles_in_background = is_tiering_thread();
    if (!own_thread_stack(&thread->stack_low, &thread->stack_high))
        degradation_note(DEGRADATION_THREAD);
    return thread;
}
