#include "agent/stacks/stacks.h"

#include "agent/core/degradation.h"
#include "agent/core/feature.h"
#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/worker.h"
#include "agent/journal/journal.h"
#include "agent/runtime/code.h"
#include "agent/runtime/naming.h"
#include "agent/runtime/unload_guard.h"
#include "agent/stacks/call_site.h"
#include "agent/stacks/call_targets.h"
#include "agent/stacks/stack_cache.h"
#include "base/map.h"
#include "record/frames.h"

#include <stdlib.h>

enum {
    MOST_KNOWN_FRAMES = 32768
};

struct walk {
    struct definition *result;
    bool can_unload;        // some frame's code may be freed
    bool has_dynamic_frame; // then the stack cannot be recognised again
    // The worker and the waiting thread each set this when they are done with the walk. Whichever
    // finds it already set owns the walk, and frees it.
    atomic_bool is_left;
    size_t count;
    bool truncated;
    struct walked_frame frames[STACK_MOST_FRAMES];
    struct definition *functions[STACK_MOST_FRAMES];
};

struct named_frame {
    struct definition *function;
    struct stack_frame frame;
    bool is_collectible;
    bool is_dynamic;
};

// The frames that have been named, but only those of code that is never freed.
static pthread_mutex_t frames_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map frames_by_ip;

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
    walk->frames[walk->count++] = (struct walked_frame){
        function, ip, arch_context_stack_pointer((struct span){context, context_size})};
    return S_OK;
}

// `callee` is the function of the next frame inward, or 0.
static struct named_frame ask_runtime(const struct walked_frame *frame, function_id callee)
{
    uint8_t storage[256];
    struct buffer name = buffer_in(storage, sizeof storage);
    struct function_facts facts = name_function(frame->function, &name, NULL);
    struct definition *image = facts.module ? facts.module->image : NULL;
    struct record record = {
        .type = RECORD_FUNCTION,
        .function = {.image = definition_id(image),
                     .token = facts.token,
                     .name = buffer_span(&name)},
    };
    struct named_frame named = {
        .function = name.failed ? NULL : definition_intern(&record, &image, 1),
        .frame.il_offset = IL_OFFSET_UNKNOWN,
        .is_collectible = facts.collectible != NULL,
        .is_dynamic = facts.is_dynamic,
    };
    named.frame.function = definition_id(named.function);
    if (facts.token && facts.module) {
        uint32_t end = code_locate(frame->ip, &named.frame);
        // The callee's own frame is gone if it left by a tail call.
        function_id called =
            facts.module->flags & IMAGE_READY_TO_RUN ? 0 : call_target_before(frame->ip);
        named.frame.il_offset = call_site_find(facts.module, facts.token, named.frame.il_offset,
                                               end, called ? called : callee);
    }
    buffer_free(&name);
    return named;
}

static struct named_frame name_frame(const struct walked_frame *frame, function_id callee)
{
    struct named_frame named = {0};
    lock(&frames_lock);
    const struct named_frame *known = map_get(&frames_by_ip, frame->ip);
    if (known)
        named = *known;
    unlock(&frames_lock);
    if (known)
        return named;

    named = ask_runtime(frame, callee);
    bool lasts = named.function && frame->ip && !named.is_collectible && !named.is_dynamic;
    struct named_frame *kept = lasts ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return named;
    *kept = named;
    lock(&frames_lock);
    if (frames_by_ip.count >= MOST_KNOWN_FRAMES)
        map_free_with_values(&frames_by_ip);
    if (map_get(&frames_by_ip, frame->ip) || !map_put(&frames_by_ip, frame->ip, kept))
        free(kept);
    unlock(&frames_lock);
    return named;
}

static void report_lost_stacks(void)
{
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        journal_notice(0,
                       "The agent has no more memory for new stacks, so some methods have none.");
}

// The frames' code stays loaded while their thread waits. If that thread gives up, only the guard
// keeps the frame that is being named from unloading.
static struct named_frame
name_frame_for_waiter(const struct walk *walk, const struct walked_frame *frame, function_id callee)
{
    struct named_frame named = {0};
    unload_guard_enter(GUARD_WORKER);
    if (!walk->is_left)
        named = name_frame(frame, callee);
    unload_guard_leave(GUARD_WORKER);
    return named;
}

static void name_walk(struct walk *walk, bool is_on_worker)
{
    struct buffer frames = {0};
    for (size_t i = 0; i < walk->count && !frames.failed; i++) {
        function_id callee = i ? walk->frames[i - 1].function : 0;
        struct named_frame named = is_on_worker
                                       ? name_frame_for_waiter(walk, &walk->frames[i], callee)
                                       : name_frame(&walk->frames[i], callee);
        walk->functions[i] = named.function;
        walk->can_unload |= named.is_collectible;
        walk->has_dynamic_frame |= named.is_dynamic;
        stack_frame_append(&frames, named.frame);
        frames.failed |= !named.function;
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
    name_walk(walk, true);
    if (atomic_exchange(&walk->is_left, true))
        free(walk);
}

// The worker may be held up by another job, or behind another tool's rundown. False if it did not
// name the walk in time, and then the walk is no longer the caller's.
static bool have_worker_name(struct walk *walk)
{
    enum job_outcome outcome = worker_call_unless_late(name_walk_on_worker, walk, LONGEST_HOLD_MS);
    if (outcome != JOB_REFUSED && atomic_exchange(&walk->is_left, true))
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
        name_walk(walk, false);
    else if (walk->count && !have_worker_name(walk))
        return NULL;
    stack = walk->result;
    if (walk->count && !stack)
        report_lost_stacks();
    if (stack && !walk->has_dynamic_frame)
        stack_cache_add(thread, here, walk->frames, walk->count, stack, walk->can_unload);
    free(walk);
    return stack;
}
