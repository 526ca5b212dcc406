#include "agent/jit/active_jit.h"

#include "agent/core/agent.h"
#include "agent/core/lock.h"
#include "agent/jit/rows.h"
#include "agent/probes/probe.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/jit_gate.h"
#include "agent/runtime/pauses.h"

#include <poll.h>
#include <stdlib.h>

// From the callback's frame, this many steps out is one that lasts for the whole compilation. The
// first two are the runtime's dispatch to profilers, and from about the seventh on they belong to
// the prestub, which outlives a failure.
enum {
    STEPS_TO_JIT_FRAME = 4
};

// The list is changed under both locks, and read under either. The first is held while a flight is
// announced, so that this record cannot follow the one that replaces it. Whoever must not wait for
// a write takes only the second.
static pthread_mutex_t announce_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct active_jit *newest;
static uint64_t last_serial;
static atomic_uint_fast64_t last_id;

uint64_t active_jits_new_id(void)
{
    return ++last_id;
}

struct active_jit *active_jit_new(const struct thread *thread, function_id function,
                                  rejit_id version)
{
    struct active_jit *jit = malloc(sizeof *jit);
    if (!jit)
        return NULL;
    memset(jit, 0, offsetof(struct active_jit, storage));
    jit->function = function;
    jit->version = version;
    jit->session = agent.session;
    jit->row.id = jit->session ? active_jits_new_id() : 0;
    jit->row.thread = thread->id;
    jit->row.start_ns = agent_now();
    jit->row.flags = thread->compiles_in_background ? COMPILED_IN_BACKGROUND : 0;
    jit->name = buffer_in(jit->storage[0], sizeof jit->storage[0]);
    jit->signature = buffer_in(jit->storage[1], sizeof jit->storage[1]);
    jit->il = buffer_in(jit->storage[2], sizeof jit->storage[2]);
    return jit;
}

// Called under announce_lock.
static void announce(struct active_jit *jit, uint64_t now)
{
    if (active_jit_is_recorded(jit))
        row_write_unfinished(jit, now);
    jit->announced = true;
}

static const struct native_frame *find_jit_frame(const struct thread *thread,
                                                 const struct native_frame *callback)
{
    const struct native_frame *frame = callback;
    for (int step = 0; frame && step < STEPS_TO_JIT_FRAME; step++)
        frame = native_frame_caller(thread, frame);
    return frame;
}

void active_jit_begin(struct thread *thread, struct active_jit *jit,
                      const struct native_frame *callback)
{
    const struct native_frame *frame = find_jit_frame(thread, callback);
    jit->jit_frame = frame;
    jit->jit_return_address = frame ? frame->return_address : 0;
    jit->outer = thread->jit;
    if (!jit->outer)
        jit_gate_enter();
    thread->jit = jit;

    lock(&announce_lock);
    lock(&list_lock);
    jit->next = newest;
    if (newest)
        newest->previous = jit;
    newest = jit;
    jit->serial = ++last_serial;
    unlock(&list_lock);
    jit->row.start_ns = agent_now();
    if (agent.shutting_down)
        announce(jit, jit->row.start_ns);
    unlock(&announce_lock);
}

struct active_jit *active_jit_end(struct thread *thread, uint64_t now)
{
    struct active_jit *jit = thread->jit;
    thread->jit = jit->outer;
    if (!jit->outer)
        jit_gate_leave();
    if (jit == thread->abandoned)
        thread->abandoned = NULL;
    // A pause that the agent forced is not the JIT's doing.
    uint64_t elapsed = now - jit->row.start_ns - pauses_between(jit->row.start_ns, now);

    lock(&announce_lock);
    lock(&list_lock);
    *(jit->previous ? &jit->previous->next : &newest) = jit->next;
    if (jit->next)
        jit->next->previous = jit->previous;
    unlock(&list_lock);
    if (jit->outer)
        jit->outer->row.nested_ns += elapsed;
    unlock(&announce_lock);

    jit->row.jit_ns = elapsed > jit->row.nested_ns ? elapsed - jit->row.nested_ns : 0;
    return jit;
}

void active_jit_finish(struct active_jit *jit, enum compilation_status status)
{
    jit->row.status = status;
    if (jit->probe && jit->version && status == STATUS_FAILED && jit->probe->level)
        probe_fail(jit->probe, CAUSE_JIT_REJECTED, S_OK, "");
    if (status == STATUS_FAILED)
        jit->row.epoch = collections_epoch();
    if (active_jit_is_recorded(jit))
        row_write(jit);
    if (status == STATUS_FAILED && jit->source && !jit->is_freed)
        source_keep(jit->function, jit->source);
    else
        source_free(jit->source);
    definition_release(jit->image);
    buffer_free(&jit->name);
    buffer_free(&jit->signature);
    buffer_free(&jit->il);
    buffer_free(&jit->inlinees);
    free(jit);
}

void active_jit_set_tier(struct active_jit *jit, uint64_t tier)
{
    // Another thread may be announcing it.
    lock(&announce_lock);
    jit->row.tier = tier;
    unlock(&announce_lock);
}

void active_jit_fail(struct thread *thread)
{
    uint64_t end_ns = thread->abandoned ? thread->abandoned_ns : agent_now();
    active_jit_finish(active_jit_end(thread, end_ns), STATUS_FAILED);
}

static bool is_abandoned(const struct thread *thread, const struct active_jit *jit,
                         const struct native_frame *here)
{
    const struct native_frame *frame = jit->jit_frame ? here : NULL;
    while (frame && frame < jit->jit_frame)
        frame = native_frame_caller(thread, frame);
    // A chain that breaks off before that depth proves nothing.
    return frame && (frame != jit->jit_frame || frame->return_address != jit->jit_return_address);
}

void active_jits_note_abandoned(struct thread *thread, const struct native_frame *here)
{
    const struct active_jit *jit = thread->abandoned ? thread->abandoned->outer : thread->jit;
    for (; jit && is_abandoned(thread, jit, here); jit = jit->outer) {
        thread->abandoned = jit;
        thread->abandoned_ns = agent_now();
    }
}

void active_jits_fail_abandoned(struct thread *thread, const struct native_frame *here)
{
    active_jits_note_abandoned(thread, here);
    while (thread->abandoned)
        active_jit_fail(thread);
}

void active_jits_fail_same_depth(struct thread *thread, const struct native_frame *callback)
{
    if (thread->jit && thread->jit->jit_frame &&
        thread->jit->jit_frame == find_jit_frame(thread, callback))
        active_jit_fail(thread);
}

const struct module *active_jit_module(const struct active_jit *jit)
{
    const struct module *module = jit->is_freed ? NULL : module_find(jit->module);
    return module && module->id == jit->module_serial ? module : NULL;
}

void active_jits_forget(function_id function)
{
    lock(&list_lock);
    for (struct active_jit *jit = newest; jit; jit = jit->next)
        if (jit->function == function)
            jit->is_freed = true;
    unlock(&list_lock);
}

bool active_jit_is_recorded(const struct active_jit *jit)
{
    return jit->session && jit->session == agent.session;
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

void active_jits_wait_for_present(void)
{
    // Those that began before the agent arrived cannot be seen, only waited for.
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

void active_jits_announce(uint64_t least_age_ns)
{
    lock(&announce_lock);
    uint64_t now = agent_now();
    for (struct active_jit *jit = newest; jit; jit = jit->next)
        if (!jit->announced && now - jit->row.start_ns >= least_age_ns)
            announce(jit, now);
    unlock(&announce_lock);
}
