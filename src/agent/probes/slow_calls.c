#include "agent/probes/slow_calls.h"

#include "agent/core/lock.h"
#include "agent/journal/journal.h"
#include "base/map.h"

#include <stdlib.h>

struct kept_call {
    struct record record;
    struct definition *stack;
    uint8_t arguments[];
};

struct watch {
    struct watch *next; // of the same probe, for another set
    uint64_t set;
    uint64_t slower_than_ns;
    struct kept_call *calls[SLOW_CALLS_PER_PROBE];
};

static pthread_mutex_t watches_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map watches; // by probe
static size_t calls_kept;

static uint64_t duration_of(const struct kept_call *call)
{
    return call ? call->record.slow_call.duration_ns : 0;
}

// The place that the next call would take: an empty one if the total allows, or else the fastest.
static struct kept_call **next_place(struct watch *watch)
{
    struct kept_call **place = NULL;
    for (size_t i = 0; i < SLOW_CALLS_PER_PROBE; i++)
        if ((watch->calls[i] || calls_kept < SLOW_CALLS_IN_ALL) &&
            (!place || duration_of(watch->calls[i]) < duration_of(*place)))
            place = &watch->calls[i];
    return place;
}

static uint64_t floor_of(struct watch *watch)
{
    struct kept_call **place = next_place(watch);
    if (!place)
        return UINT64_MAX;
    return *place ? duration_of(*place) : watch->slower_than_ns;
}

// The floor rises as slower calls are kept, so that ever fewer calls get as far as this lock.
static uint64_t update_floor(struct probe *probe)
{
    uint64_t floor_ns = UINT64_MAX;
    for (struct watch *watch = map_get(&watches, probe->id); watch; watch = watch->next)
        if (floor_of(watch) < floor_ns)
            floor_ns = floor_of(watch);
    probe->slow_floor_ns = floor_ns;
    return floor_ns;
}

bool slow_calls_watch(uint64_t set, struct probe *probe, uint64_t slower_than_ns)
{
    struct watch *watch = malloc(sizeof *watch);
    if (!watch)
        return false;
    lock(&watches_lock);
    *watch = (struct watch){
        .next = map_get(&watches, probe->id), .set = set, .slower_than_ns = slower_than_ns};
    bool is_added = map_put(&watches, probe->id, watch);
    (void)update_floor(probe);
    unlock(&watches_lock);
    if (!is_added)
        free(watch);
    return is_added;
}

static struct watch *take_watch(uint64_t set, struct probe *probe)
{
    lock(&watches_lock);
    struct map_slot *slot = map_find(&watches, probe->id);
    struct watch *first = slot ? slot->pointer : NULL;
    struct watch **link = &first;
    while (*link && (*link)->set != set)
        link = &(*link)->next;
    struct watch *watch = *link;
    if (watch) {
        *link = watch->next;
        for (size_t i = 0; i < SLOW_CALLS_PER_PROBE; i++)
            calls_kept -= watch->calls[i] != NULL;
    }
    if (first)
        slot->pointer = first;
    else
        (void)map_remove(&watches, probe->id);
    (void)update_floor(probe);
    unlock(&watches_lock);
    return watch;
}

void slow_calls_finish(uint64_t set, struct probe *probe)
{
    struct watch *watch = take_watch(set, probe);
    for (size_t i = 0; watch && i < SLOW_CALLS_PER_PROBE; i++) {
        struct kept_call *call = watch->calls[i];
        if (call)
            journal_write(&call->record, &(struct journal_needs){.definitions = {call->stack}});
        free(call);
    }
    free(watch);
}

bool slow_call_is_wanted(struct probe *probe, uint64_t duration_ns)
{
    lock(&watches_lock);
    bool is_wanted = duration_ns > update_floor(probe);
    unlock(&watches_lock);
    return is_wanted;
}

static void offer(struct watch *watch, const struct record_slow_call *call,
                  struct definition *stack)
{
    struct kept_call **place = next_place(watch);
    struct kept_call *kept = place && call->duration_ns > floor_of(watch)
                                 ? malloc(sizeof *kept + call->arguments.size)
                                 : NULL;
    if (!kept)
        return;
    kept->record = (struct record){.type = RECORD_SLOW_CALL, .slow_call = *call};
    kept->record.slow_call.set = watch->set;
    kept->record.slow_call.arguments.data = kept->arguments;
    kept->stack = stack;
    if (call->arguments.size)
        memcpy(kept->arguments, call->arguments.data, call->arguments.size);
    calls_kept += *place == NULL;
    free(*place);
    *place = kept;
}

void slow_call_keep(struct probe *probe, const struct record_slow_call *call,
                    struct definition *stack)
{
    lock(&watches_lock);
    for (struct watch *watch = map_get(&watches, probe->id); watch; watch = watch->next)
        offer(watch, call, stack);
    (void)update_floor(probe);
    unlock(&watches_lock);
}
