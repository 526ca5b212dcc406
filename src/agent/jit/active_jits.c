#include "agent/jit/active_jits.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/compilation_writer.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/jit_gate.h"
#include "agent/runtime/pauses.h"
#include "clr/internals.h"

#include <poll.h>

// The lock is also held while a compilation is written as unfinished, so that this record cannot
// follow the final one that replaces it.
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct active_jit *newest;
static uint64_t last_serial;
static void (*failure_observer)(const struct active_jit *jit);

struct thread_jits {
    struct active_jit *innermost;
    // The outermost of those that are known to have failed but are not written yet, and since when.
    const struct active_jit *abandoned;
    uint64_t abandoned_ns;
};

static void fail_innermost(struct thread *thread);

static void thread_ended(struct thread *thread, void *state)
{
    for (const struct thread_jits *jits = state; jits->innermost;)
        fail_innermost(thread);
}

static struct thread_part part = {.size = sizeof(struct thread_jits), .end = thread_ended};

static struct thread_jits *jits_of(const struct thread *thread)
{
    return thread_part_of(thread, &part);
}

void active_jits_init(void)
{
    thread_part_add(&part);
}

void active_jits_observe_failures(void (*observer)(const struct active_jit *jit))
{
    failure_observer = observer;
}

struct active_jit *active_jits_innermost(const struct thread *thread)
{
    return thread ? jits_of(thread)->innermost : NULL;
}

// Called under list_lock.
static void write_unfinished(struct active_jit *jit, uint64_t now)
{
    if (active_jit_is_recorded(jit))
        compilation_write_unfinished(jit, now);
    jit->is_written_as_unfinished = true;
}

static const struct native_frame *find_jit_frame(const struct thread *thread,
                                                 const struct native_frame *callback)
{
    const struct native_frame *frame = callback;
    for (int step = 0; frame && step < CLR_STEPS_TO_JIT_FRAME; step++)
        frame = native_frame_caller(thread, frame);
    return frame;
}

void active_jits_push(struct thread *thread, struct active_jit *jit,
                      const struct native_frame *callback)
{
    struct thread_jits *jits = jits_of(thread);
    const struct native_frame *frame = find_jit_frame(thread, callback);
    jit->jit_frame = frame;
    jit->jit_return_address = frame ? frame->return_address : 0;
    jit->outer = jits->innermost;
    if (!jit->outer)
        jit_gate_enter();
    jits->innermost = jit;

    lock(&list_lock);
    jit->next = newest;
    if (newest)
        newest->previous = jit;
    newest = jit;
    jit->serial = ++last_serial;
    jit->row.start_ns = session_now();
    if (profiler_is_shutting_down())
        write_unfinished(jit, jit->row.start_ns);
    unlock(&list_lock);
}

struct active_jit *active_jits_pop(struct thread *thread, uint64_t now)
{
    struct thread_jits *jits = jits_of(thread);
    struct active_jit *jit = jits->innermost;
    jits->innermost = jit->outer;
    if (!jit->outer)
        jit_gate_leave();
    if (jit == jits->abandoned)
        jits->abandoned = NULL;
    // A pause that the agent forced is not the JIT's doing.
    uint64_t elapsed = now - jit->row.start_ns - pauses_between(jit->row.start_ns, now);

    lock(&list_lock);
    *(jit->previous ? &jit->previous->next : &newest) = jit->next;
    if (jit->next)
        jit->next->previous = jit->previous;
    if (jit->outer)
        jit->outer->row.nested_ns += elapsed;
    unlock(&list_lock);

    jit->row.jit_ns = elapsed > jit->row.nested_ns ? elapsed - jit->row.nested_ns : 0;
    return jit;
}

void active_jit_finish(struct active_jit *jit, enum compilation_status status)
{
    jit->row.status = status;
    if (status == STATUS_FAILED) {
        failure_observer(jit);
        jit->row.epoch = collections_epoch();
    }
    if (active_jit_is_recorded(jit))
        compilation_write(jit);
    if (status == STATUS_FAILED && jit->dynamic_info && !jit->is_freed) {
        dynamic_info_keep(jit->function, jit->dynamic_info);
        jit->dynamic_info = NULL;
    }
    active_jit_free(jit);
}

void active_jit_write_early(struct active_jit *jit, const struct body *body)
{
    lock(&list_lock);
    compilation_write_unfinished_with(jit, session_now(), body);
    jit->is_written_as_unfinished = true;
    unlock(&list_lock);
}

void active_jit_set_tier(struct active_jit *jit, uint64_t tier)
{
    // Another thread may be writing it as unfinished.
    lock(&list_lock);
    jit->row.tier = tier;
    unlock(&list_lock);
}

static void fail_innermost(struct thread *thread)
{
    struct thread_jits *jits = jits_of(thread);
    uint64_t end_ns = jits->abandoned ? jits->abandoned_ns : session_now();
    active_jit_finish(active_jits_pop(thread, end_ns), STATUS_FAILED);
}

static bool is_abandoned(const struct thread *thread, const struct active_jit *jit,
                         const struct native_frame *callback)
{
    const struct native_frame *frame = jit->jit_frame ? callback : NULL;
    while (frame && frame < jit->jit_frame)
        frame = native_frame_caller(thread, frame);
    // A chain that breaks off before that depth proves nothing.
    return frame && (frame != jit->jit_frame || frame->return_address != jit->jit_return_address);
}

void active_jits_note_abandoned(struct thread *thread, const struct native_frame *callback)
{
    struct thread_jits *jits = jits_of(thread);
    const struct active_jit *jit = jits->abandoned ? jits->abandoned->outer : jits->innermost;
    for (; jit && is_abandoned(thread, jit, callback); jit = jit->outer) {
        jits->abandoned = jit;
        jits->abandoned_ns = session_now();
    }
}

void active_jits_fail_abandoned(struct thread *thread, const struct native_frame *callback)
{
    struct thread_jits *jits = jits_of(thread);
    active_jits_note_abandoned(thread, callback);
    while (jits->abandoned)
        fail_innermost(thread);
}

void active_jits_fail_same_depth(struct thread *thread, const struct native_frame *callback)
{
    struct thread_jits *jits = jits_of(thread);
    if (jits->innermost && jits->innermost->jit_frame &&
        jits->innermost->jit_frame == find_jit_frame(thread, callback))
        fail_innermost(thread);
}

void active_jits_forget(function_id function)
{
    lock(&list_lock);
    for (struct active_jit *jit = newest; jit; jit = jit->next)
        if (jit->function == function)
            jit->is_freed = true;
    unlock(&list_lock);
}

bool active_jits_include(function_id function)
{
    lock(&list_lock);
    const struct active_jit *jit = newest;
    while (jit && (jit->function != function || !active_jit_is_recorded(jit)))
        jit = jit->next;
    unlock(&list_lock);
    return jit != NULL;
}

static uint64_t oldest_serial(void)
{
    uint64_t serial = UINT64_MAX;
    lock(&list_lock);
    for (const struct active_jit *jit = newest; jit; jit = jit->next)
        serial = jit->serial;
    unlock(&list_lock);
    return serial;
}

void active_jits_wait_for_current(void)
{
    // Compilations that began before the agent arrived cannot be seen, so they get a fixed time to
    // end.
    enum {
        UNSEEN_MS = 50,
        LONGEST_WAIT_MS = 3000
    };
    lock(&list_lock);
    uint64_t present = last_serial;
    unlock(&list_lock);
    (void)poll(NULL, 0, UNSEEN_MS);
    for (int waited = 0; oldest_serial() <= present && waited < LONGEST_WAIT_MS; waited++)
        (void)poll(NULL, 0, 1);
}

void active_jits_write_unfinished(uint64_t least_age_ns)
{
    lock(&list_lock);
    uint64_t now = session_now();
    for (struct active_jit *jit = newest; jit; jit = jit->next)
        if (!jit->is_written_as_unfinished && now - jit->row.start_ns >= least_age_ns)
            write_unfinished(jit, now);
    unlock(&list_lock);
}
