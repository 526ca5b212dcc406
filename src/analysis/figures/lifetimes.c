#include "analysis/figures/lifetimes.h"

#include <stdlib.h>

enum {
    IDS_PER_PAGE = 64
};

// Times are stored plus one, so that 0 means "not freed".

static uint64_t page_key(uint64_t id)
{
    return id / IDS_PER_PAGE + 1;
}

static bool note_free(struct lifetimes *lifetimes, const struct event *event)
{
    uint64_t id = recording_id(event->process, event->record->free.compilation);
    struct map_slot *slot = map_insert(&lifetimes->pages, page_key(id));
    if (slot && !slot->pointer)
        slot->pointer = calloc(IDS_PER_PAGE, sizeof(uint64_t));
    uint64_t *page = slot ? slot->pointer : NULL;
    if (page)
        page[id % IDS_PER_PAGE] = event->time_ns + 1;
    return page != NULL;
}

static bool note_unload(struct lifetimes *lifetimes, const struct event *event)
{
    uint64_t id = recording_id(event->process, event->record->module_unload.id);
    struct map_slot *slot = map_insert(&lifetimes->unloads, id);
    if (slot)
        slot->number = event->time_ns + 1;
    return slot || !id;
}

static enum reduction take(void *state, const struct event *event)
{
    bool noted =
        event->record->type == RECORD_FREE ? note_free(state, event) : note_unload(state, event);
    return noted ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

struct reducer lifetimes_reducer(struct lifetimes *lifetimes)
{
    record_mask types = RECORDS_OF(RECORD_FREE) | RECORDS_OF(RECORD_MODULE_UNLOAD);
    return (struct reducer){.state = lifetimes, .types = types, .take = take};
}

bool lifetimes_read(struct lifetimes *lifetimes, const struct recording *recording,
                    const struct selection *selection, struct survey *survey, struct error *error)
{
    const struct reducer reducer = lifetimes_reducer(lifetimes);
    struct pass pass = {
        .recording = recording,
        .selection = *selection,
        .reducers = &reducer,
        .reducer_count = 1,
    };
    pass.selection.until_ns = 0;
    return pass_run(&pass, survey, error) &&
           survey_check(survey, recording, &pass.selection, error);
}

void lifetimes_free(struct lifetimes *lifetimes)
{
    map_free_with_values(&lifetimes->pages);
    map_free(&lifetimes->unloads);
}

bool lifetimes_find(const struct lifetimes *lifetimes, const struct event *event,
                    uint64_t *freed_ns)
{
    const struct record_compilation *compilation = &event->record->compilation;
    uint64_t id = recording_id(event->process, compilation->id);
    const uint64_t *page = map_get(&lifetimes->pages, page_key(id));
    uint64_t stored = page ? page[id % IDS_PER_PAGE] : 0;
    if (!stored && compilation->collectible_module) {
        const struct map_slot *unload = map_find(
            &lifetimes->unloads, recording_id(event->process, compilation->collectible_module));
        stored = unload ? unload->number : 0;
    }
    *freed_ns = stored ? stored - 1 : 0;
    return stored != 0;
}
