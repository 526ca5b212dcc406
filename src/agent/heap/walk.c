#include "agent/heap/walk.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/heap/statics.h"
#include "agent/heap/targets.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/pauses.h"
#include "agent/runtime/unload_guard.h"
#include "os/own_memory.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>

struct walk {
    uint64_t most_bytes;
    struct walk_end end;
    struct heap_classes classes;
    struct targets targets;
    size_t object_bytes; // of the object whose references are being sent
    struct outlet outlet;
};

// The housekeeping thread offers a walk, and the thread that ends the collection takes it.
static _Atomic(struct walk *) offered;
static atomic_bool has_walked;
// Only after a blocking collection is the heap in order. A background one starts in one suspension,
// and ends outside it.
static atomic_bool is_suspended, is_in_full_collection;

static int by_address(const void *left, const void *right)
{
    object_id a = ((const struct clr_heap_range *)left)->start;
    object_id b = ((const struct clr_heap_range *)right)->start;
    return (a > b) - (a < b);
}

// Gives the heap's ranges as of the latest collection, and their size. False if there has been
// none.
static bool read_ranges(struct buffer *ranges, uint64_t *bytes)
{
    uint32_t capacity = 0, count = 0;
    if (clr_get_generation_bounds(profiler_info(), 0, &capacity, NULL) != S_OK || !capacity)
        return false;
    struct clr_heap_range *list = buffer_extend(ranges, capacity * sizeof *list);
    if (!list || clr_get_generation_bounds(profiler_info(), capacity, &count, list) != S_OK ||
        count != capacity)
        return false;
    qsort(list, count, sizeof *list, by_address);
    *bytes = 0;
    for (uint32_t i = 0; i < count; i++)
        *bytes += list[i].size;
    return true;
}

static clr_bool send_reference(object_id object, const object_id *slot, void *context)
{
    struct walk *walk = context;
    uintptr_t offset = (uintptr_t)slot - object;
    if (*slot) {
        outlet_number(&walk->outlet,
                      offset < walk->object_bytes ? offset / WALK_WORD_BYTES : WALK_NO_SLOT);
        outlet_number(&walk->outlet,
                      walk_signed(*slot / WALK_WORD_BYTES - object / WALK_WORD_BYTES));
    }
    return !walk->outlet.is_broken;
}

static bool send_range(struct walk *walk, const struct clr_heap_range *range)
{
    struct outlet *outlet = &walk->outlet;
    outlet_number(outlet, WALK_RANGE);
    outlet_number(outlet, range->start);
    outlet_number(outlet, range->generation == CLR_PINNED_GENERATION);
    object_id end = range->start + range->size;
    for (object_id object = range->start; object < end;) {
        const struct heap_class *found = heap_class_of(&walk->classes, object);
        if (!found || outlet->is_broken)
            return false;
        struct heap_class class = *found;
        size_t size = class.size;
        if (!size && clr_get_object_size2(profiler_info(), object, &size) != S_OK)
            return false;
        size_t words = (size + WALK_WORD_BYTES - 1) / WALK_WORD_BYTES;
        if (!size || size > end - object)
            return false;
        outlet_number(outlet, class.id ? WALK_OBJECT + class.number : WALK_GAP);
        outlet_number(outlet, words);
        walk->object_bytes = size;
        if (class.id && class.core_type != CORE_STRING)
            (void)clr_enumerate_object_references(profiler_info(), object, send_reference, walk);
        if (class.id)
            outlet_number(outlet, 0);
        if (class.core_type != CORE_NONE)
            targets_note(&walk->targets, object, class.core_type);
        object += words * WALK_WORD_BYTES;
    }
    return true;
}

static enum walk_outcome send_objects(struct walk *walk)
{
    struct buffer ranges = {0};
    enum walk_outcome outcome = WALK_UNREADABLE;
    if (read_ranges(&ranges, &walk->end.heap_bytes))
        outcome = walk->end.heap_bytes > walk->most_bytes ? WALK_TOO_LARGE : WALK_WHOLE;
    const struct clr_heap_range *list = (const struct clr_heap_range *)ranges.data;
    outlet_restart_clock(&walk->outlet);
    for (size_t i = 0; outcome == WALK_WHOLE && i < ranges.size / sizeof *list; i++)
        if (list[i].size && !send_range(walk, &list[i]))
            outcome = WALK_UNREADABLE;
    buffer_free(&ranges);
    return outcome;
}

static void suspension_changed(bool is_now_suspended)
{
    is_suspended = is_now_suspended;
    is_in_full_collection = false;
}

static void collection_started(uint64_t generation, bool is_induced)
{
    is_in_full_collection = is_suspended && generation == 2 && is_induced;
}

static void collection_finished(void)
{
    struct walk *walk = is_in_full_collection ? atomic_exchange(&offered, NULL) : NULL;
    if (!walk)
        return;
    walk->end.time_ns = session_now();
    walk->end.epoch = collections_epoch();
    walk->end.outcome = send_objects(walk);
    has_walked = true;
}

static void offer(struct walk *walk, bool (*force)(void))
{
    uint32_t low = 0, high = 0;
    is_suspended = is_in_full_collection = has_walked = false;
    if (clr_get_event_mask2(profiler_info(), &low, &high) != S_OK ||
        clr_set_event_mask2(profiler_info(), low | MONITOR_SUSPENDS, high) != S_OK)
        return;
    walk->end.outcome = WALK_PUT_OFF;
    offered = walk;
    (void)force();
    // A collection of the program's own may have taken the offer.
    if (!atomic_exchange(&offered, NULL))
        while (!has_walked)
            (void)poll(NULL, 0, 1);
    walk->end.pause_ns = pauses_latest_ns();
}

static struct walk_plan make_plan(void)
{
    const struct record_process *process = session_process();
    struct walk_plan plan = {.pid = process->pid, .started_unix_ns = process->started_unix_ns};
    struct buffer ranges = {0};
    // The bounds may be those of a collection in an earlier session.
    plan.is_upper_bound = !collections_epoch() || !read_ranges(&ranges, &plan.heap_bytes);
    if (plan.is_upper_bound)
        (void)own_resident_bytes(&plan.heap_bytes);
    buffer_free(&ranges);
    return plan;
}

static void carry_out(struct walk *walk, bool (*force)(void))
{
    walk->end.outcome = WALK_UNREADABLE;
    walk->targets = (struct targets){.classes = &walk->classes, .outlet = &walk->outlet};
    // Whatever is alive in the pause must stay loaded until it has been named.
    unload_guard_enter(GUARD_HOUSEKEEPING);
    if (heap_classes_open(&walk->classes))
        offer(walk, force);
    outlet_restart_clock(&walk->outlet);
    if (walk->end.outcome == WALK_WHOLE)
        heap_classes_send(&walk->classes, &walk->outlet);
    earlier_methods_name(&walk->targets.earlier);
    unload_guard_leave(GUARD_HOUSEKEEPING);
    if (walk->end.outcome == WALK_WHOLE)
        statics_send(&walk->outlet);
    outlet_end(&walk->outlet, &walk->end);
}

bool walk_heap(struct own_socket socket, bool (*force)(void))
{
    struct walk *walk = calloc(1, sizeof *walk);
    if (!walk) {
        own_socket_close(&socket);
        return false;
    }
    struct walk_plan plan = make_plan();
    bool is_ready = outlet_open(&walk->outlet, socket, &plan, &walk->most_bytes);
    if (is_ready)
        carry_out(walk, force);
    outlet_close(&walk->outlet);
    bool is_whole = is_ready && walk->end.outcome == WALK_WHOLE && !walk->outlet.is_broken;
    heap_classes_free(&walk->classes);
    map_free(&walk->targets.sent_modules);
    earlier_methods_record(&walk->targets.earlier, is_whole);
    earlier_methods_free(&walk->targets.earlier);
    free(walk);
    return is_whole;
}

const struct feature walk_feature = {
    .suspension_changed = suspension_changed,
    .collection_started = collection_started,
    .collection_finished = collection_finished,
};
