#include "agent/stacks/stacks.h"

#include "agent/core/degradation.h"
#include "agent/core/feature.h"
#include "agent/core/profiler.h"
#include "agent/core/worker.h"
#include "agent/journal/journal.h"
#include "agent/runtime/unload_guard.h"
#include "agent/stacks/dynamic_frames.h"

#include <poll.h>
#include <stdlib.h>

// The worker pins a waiting thread for microseconds, so only a stopped process takes this long.
enum {
    LONGEST_PIN_MS = 10000
};

enum walk_state {
    WALK_AWAITED,
    WALK_PINNED, // the worker is reading the thread's stack, so the thread must go on waiting
    // The worker and the waiting thread each set this when they are done with the walk. Whichever
    // finds it already set owns the walk, and frees it.
    WALK_LEFT,
};

struct walk {
    struct definition *result;
    bool can_be_freed; // some frame's code
    bool is_on_worker;
    _Atomic(enum walk_state) state;
    size_t count;
    bool truncated;
    struct walked_frame frames[STACK_MOST_FRAMES];
    struct definition *functions[STACK_MOST_FRAMES];
    struct dynamic_frame found;
};

static hresult collect_frame(function_id function, uintptr_t ip, uintptr_t frame_info,
                             uint32_t context_size, const uint8_t *context, void *client)
{
    (void)frame_info;
    struct walk *walk = client;
    if (!function)
        return S_OK;
    if (walk->count == STACK_MOST_FRAMES) {
        walk->truncated = true;
        return S_FALSE;
    }
    struct span registers = {context, context_size};
    walk->frames[walk->count++] = (struct walked_frame){
        function, ip, arch_context_stack_pointer(registers), arch_context_frame_pointer(registers)};
    return S_OK;
}

static void report_lost_stacks(void)
{
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        journal_notice(0,
                       "The agent has no more memory for new stacks, so some methods have none.");
}

static bool change_state(struct walk *walk, enum walk_state from, enum walk_state to)
{
    return atomic_compare_exchange_strong(&walk->state, &from, to);
}

// The frames' code stays loaded while their thread waits. If that thread gives up, only the guard
// keeps the frame that is being named from unloading. `is_dynamic` names `walk->found`.
static struct named_frame name_frame_of(const struct walk *walk, size_t index, bool is_dynamic,
                                        function_id callee)
{
    struct named_frame named = {0};
    if (walk->is_on_worker)
        unload_guard_enter(GUARD_WORKER);
    if (walk->state != WALK_LEFT)
        named = is_dynamic ? dynamic_frame_name(&walk->found)
                           : name_frame(&walk->frames[index], callee);
    if (walk->is_on_worker)
        unload_guard_leave(GUARD_WORKER);
    return named;
}

// Looks for a dynamic method that called the frame, directly or through the runtime's stubs.
static bool find_dynamic_caller(struct walk *walk, size_t index, struct arch_frame_shape shape)
{
    struct walked_frame inner = walk->frames[index];
    const struct walked_frame *outer = &walk->frames[index + 1];
    if (index + 1 == walk->count || !dynamic_frame_may_lie_between(&inner, shape, outer) ||
        !change_state(walk, WALK_AWAITED, WALK_PINNED))
        return false;
    bool is_found = false;
    while ((is_found = dynamic_frame_find(&inner, shape, outer, &walk->found)) &&
           dynamic_frame_is_stub(&walk->found)) {
        inner = walk->found.walked;
        shape = walk->found.shape;
    }
    return change_state(walk, WALK_PINNED, WALK_AWAITED) && is_found;
}

// In a full walk the outermost frame makes way.
static void insert_frame(struct walk *walk, size_t index, struct walked_frame frame)
{
    if (walk->count == STACK_MOST_FRAMES) {
        walk->count--;
        walk->truncated = true;
    }
    memmove(walk->frames + index + 1, walk->frames + index, (walk->count++ - index) * sizeof frame);
    walk->frames[index] = frame;
}

static void name_walk(struct walk *walk)
{
    struct buffer frames = {0};
    bool is_dynamic = false;
    function_id callee = 0;
    for (size_t i = 0; i < walk->count && !frames.failed; i++) {
        struct named_frame named = name_frame_of(walk, i, is_dynamic, callee);
        walk->functions[i] = named.function;
        walk->can_be_freed |= named.can_be_freed;
        stack_frame_append(&frames, named.frame);
        frames.failed |= !named.function;
        callee = is_dynamic ? 0 : walk->frames[i].function;
        is_dynamic = find_dynamic_caller(walk, i, named.shape);
        if (is_dynamic)
            insert_frame(walk, i + 1, walk->found.walked);
    }
    struct record record = {
        .type = RECORD_STACK,
        .stack = {.truncated = walk->truncated, .frames = buffer_span(&frames)},
    };
    walk->result = frames.failed ? NULL : definition_intern(&record, walk->functions, walk->count);
    buffer_free(&frames);
}

static void name_walk_on_worker(void *argument)
{
    struct walk *walk = argument;
    name_walk(walk);
    if (atomic_exchange(&walk->state, WALK_LEFT) == WALK_LEFT)
        free(walk);
}

// Returns whether the worker had left the walk first.
static bool leave_walk(struct walk *walk)
{
    for (int waited = 0; waited < LONGEST_PIN_MS; waited++) {
        if (change_state(walk, WALK_AWAITED, WALK_LEFT))
            return false;
        if (walk->state == WALK_LEFT)
            return true;
        (void)poll(NULL, 0, 1);
    }
    return atomic_exchange(&walk->state, WALK_LEFT) == WALK_LEFT;
}

// The worker may be held up by another job, or behind another tool's rundown. False if it did not
// name the walk in time, and then the walk is no longer the caller's.
static bool have_worker_name(struct walk *walk)
{
    walk->is_on_worker = true;
    enum job_outcome outcome = worker_call_unless_late(name_walk_on_worker, walk, LONGEST_HOLD_MS);
    if (outcome != JOB_REFUSED && leave_walk(walk))
        return true;
    if (outcome == JOB_REFUSED)
        free(walk);
    degradation_note(DEGRADATION_WORKER);
    return false;
}

struct definition *stack_capture(const struct thread *thread, const struct native_frame *here,
                                 enum capture_place place)
{
    struct definition *stack = stack_cache_find(thread, here);
    if (stack)
        return stack;

    struct walk *walk = malloc(sizeof *walk);
    if (!walk) {
        report_lost_stacks();
        return NULL;
    }
    memset(walk, 0, offsetof(struct walk, frames));
    hresult status = clr_do_stack_snapshot(profiler_info(), 0, collect_frame,
                                           SNAPSHOT_REGISTER_CONTEXT, walk, NULL, 0);
    walk->truncated |= status < 0;
    if (walk->count && place != FROM_HOOK)
        name_walk(walk);
    else if (walk->count && !have_worker_name(walk))
        return NULL;
    stack = walk->result;
    if (walk->count && !stack)
        report_lost_stacks();
    if (stack)
        stack_cache_add(thread, here, walk->frames, walk->count, stack, walk->can_be_freed);
    free(walk);
    return stack;
}
