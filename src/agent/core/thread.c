#include "agent/core/thread.h"

#include "agent/core/degradation.h"
#include "agent/jit/active_jit.h"
#include "os/glibc.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// A key, since glibc aborts when it cannot allocate a loaded library's _Thread_local variable.
static pthread_key_t key;

static void thread_ended(void *value)
{
    struct thread *thread = value;
    while (thread->jit)
        active_jit_fail(thread);
    source_free(thread->next_source);
    buffer_free(&thread->slow_arguments);
    buffer_free(&thread->pattern);
    buffer_free(&thread->load_context);
    free(thread);
}

bool threads_init(void)
{
    return pthread_key_create(&key, thread_ended) == 0;
}

static void find_stack(struct thread *thread)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
        degradation_note(DEGRADATION_THREAD);
        return;
    }
    if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
        thread->stack_low = (uintptr_t)low;
        thread->stack_high = (uintptr_t)low + size;
    }
    (void)pthread_attr_destroy(&attributes);
}

// No call tells the runtime's tiering thread from others, but the runtime names it.
static bool is_tiering_thread(void)
{
    char name[17] = "";
    if (prctl(PR_GET_NAME, name) != 0)
        degradation_note(DEGRADATION_THREAD);
    return span_starts_with(span_of(name), ".NET Tiered");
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
    thread = calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(key, thread) != 0) {
        degradation_note(DEGRADATION_THREAD);
        free(thread);
        return NULL;
    }
    thread->id = (uint64_t)syscall(SYS_gettid);
    thread->compiles_in_background = is_tiering_thread();
    find_stack(thread);
    return thread;
}
