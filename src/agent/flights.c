#include "agent/flights.h"

#include "agent/agent.h"
#include "agent/collections.h"
#include "agent/jit_gate.h"
#include "agent/lock.h"
#include "agent/pauses.h"
#include "agent/probe.h"
#include "agent/rows.h"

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
static struct flight *newest;
static uint64_t last_serial;
static atomic_uint_fast64_t last_id;

uint64_t flights_new_id(void)
{
    return ++last_id;
}

struct flight *flight_new(const struct thread *thread, function_id function, rejit_id version)
{
    struct flight *flight = malloc(sizeof *flight);
    if (!flight)
        return NULL;
    memset(flight, 0, offsetof(struct flight, storage));
    flight->function = function;
    flight->version = version;
    flight->session = agent.session;
    flight->row.id = flight->session ? flights_new_id() : 0;
    flight->row.thread = thread->id;
    flight->row.start_ns = agent_now();
    flight->row.flags = thread->compiles_in_background ? COMPILED_IN_BACKGROUND : 0;
    flight->name = buffer_in(flight->storage[0], sizeof flight->storage[0]);
    flight->signature = buffer_in(flight->storage[1], sizeof flight->storage[1]);
    flight->il = buffer_in(flight->storage[2], sizeof flight->storage[2]);
    return flight;
}

// Called under announce_lock.
static void announce(struct flight *flight, uint64_t now)
{
    if (flight_is_recorded(flight))
        row_write_unfinished(flight, now);
    flight->announced = true;
}

static const struct native_frame *find_jit_frame(const struct thread *thread,
                                                 const struct native_frame *callback)
{
    const struct native_frame *frame = callback;
    for (int step = 0; frame && step < STEPS_TO_JIT_FRAME; step++)
        frame = native_frame_caller(thread, frame);
    return frame;
}

void flight_take_off(struct thread *thread, struct flight *flight,
                     const struct native_frame *callback)
{
    const struct native_frame *frame = find_jit_frame(thread, callback);
    flight->jit_frame = frame;
    flight->jit_return_address = frame ? frame->return_address : 0;
    flight->outer = thread->flight;
    if (!flight->outer)
        jit_gate_enter();
    thread->flight = flight;

    lock(&announce_lock);
    lock(&list_lock);
    flight->next = newest;
    if (newest)
        newest->previous = flight;
    newest = flight;
    flight->serial = ++last_serial;
    unlock(&list_lock);
    flight->row.start_ns = agent_now();
    if (agent.shutting_down)
        announce(flight, flight->row.start_ns);
    unlock(&announce_lock);
}

struct flight *flight_land(struct thread *thread, uint64_t now)
{
    struct flight *flight = thread->flight;
    thread->flight = flight->outer;
    if (!flight->outer)
        jit_gate_leave();
    if (flight == thread->abandoned)
        thread->abandoned = NULL;
    // A pause that the agent forced is not the JIT's doing.
    uint64_t elapsed = now - flight->row.start_ns - pauses_between(flight->row.start_ns, now);

    lock(&announce_lock);
    lock(&list_lock);
    *(flight->previous ? &flight->previous->next : &newest) = flight->next;
    if (flight->next)
        flight->next->previous = flight->previous;
    unlock(&list_lock);
    if (flight->outer)
        flight->outer->row.nested_ns += elapsed;
    unlock(&announce_lock);

    flight->row.jit_ns = elapsed > flight->row.nested_ns ? elapsed - flight->row.nested_ns : 0;
    return flight;
}

void flight_finish(struct flight *flight, enum compilation_status status)
{
    flight->row.status = status;
    if (flight->probe && flight->version && status == STATUS_FAILED && flight->probe->level)
        probe_fail(flight->probe, CAUSE_JIT_REJECTED, S_OK, "");
    if (status == STATUS_FAILED)
        flight->row.epoch = collections_epoch();
    if (flight_is_recorded(flight))
        row_write(flight);
    if (status == STATUS_FAILED && flight->source && !flight->is_freed)
        source_keep(flight->function, flight->source);
    else
        source_free(flight->source);
    definition_release(flight->image);
    buffer_free(&flight->name);
    buffer_free(&flight->signature);
    buffer_free(&flight->il);
    buffer_free(&flight->inlinees);
    free(flight);
}

void flight_set_tier(struct flight *flight, uint64_t tier)
{
    // Another thread may be announcing it.
    lock(&announce_lock);
    flight->row.tier = tier;
    unlock(&announce_lock);
}

void flight_fail(struct thread *thread)
{
    uint64_t end_ns = thread->abandoned ? thread->abandoned_ns : agent_now();
    flight_finish(flight_land(thread, end_ns), STATUS_FAILED);
}

static bool is_abandoned(const struct thread *thread, const struct flight *flight,
                         const struct native_frame *here)
{
    const struct native_frame *frame = flight->jit_frame ? here : NULL;
    while (frame && frame < flight->jit_frame)
        frame = native_frame_caller(thread, frame);
    // A chain that breaks off before that depth proves nothing.
    return frame &&
           (frame != flight->jit_frame || frame->return_address != flight->jit_return_address);
}

void flights_note_abandoned(struct thread *thread, const struct native_frame *here)
{
    const struct flight *flight = thread->abandoned ? thread->abandoned->outer : thread->flight;
    for (; flight && is_abandoned(thread, flight, here); flight = flight->outer) {
        thread->abandoned = flight;
        thread->abandoned_ns = agent_now();
    }
}

void flights_fail_abandoned(struct thread *thread, const struct native_frame *here)
{
    flights_note_abandoned(thread, here);
    while (thread->abandoned)
        flight_fail(thread);
}

void flights_fail_same_depth(struct thread *thread, const struct native_frame *callback)
{
    if (thread->flight && thread->flight->jit_frame &&
        thread->flight->jit_frame == find_jit_frame(thread, callback))
        flight_fail(thread);
}

const struct module *flight_module(const struct flight *flight)
{
    const struct module *module = flight->is_freed ? NULL : module_find(flight->module);
    return module && module->id == flight->module_serial ? module : NULL;
}

void flights_forget(function_id function)
{
    lock(&list_lock);
    for (struct flight *flight = newest; flight; flight = flight->next)
        if (flight->function == function)
            flight->is_freed = true;
    unlock(&list_lock);
}

bool flight_is_recorded(const struct flight *flight)
{
    return flight->session && flight->session == agent.session;
}

bool flights_include(function_id function)
{
    lock(&list_lock);
    const struct flight *flight = newest;
    while (flight && (flight->function != function || !flight_is_recorded(flight)))
        flight = flight->next;
    unlock(&list_lock);
    return flight != NULL;
}

static uint64_t oldest_serial(void)
{
    uint64_t serial = UINT64_MAX;
    lock(&list_lock);
    for (const struct flight *flight = newest; flight; flight = flight->next)
        serial = flight->serial;
    unlock(&list_lock);
    return serial;
}

void flights_wait_for_present(void)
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

void flights_announce(uint64_t least_age_ns)
{
    lock(&announce_lock);
    uint64_t now = agent_now();
    for (struct flight *flight = newest; flight; flight = flight->next)
        if (!flight->announced && now - flight->row.start_ns >= least_age_ns)
            announce(flight, now);
    unlock(&announce_lock);
}
