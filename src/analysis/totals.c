#include "analysis/totals.h"

#include <stdlib.h>

static bool charge_to_module(struct totals *totals, const struct record_compilation *compilation)
{
    struct map_slot *slot = map_insert(&totals->collectible, compilation->collectible_module);
    if (slot && !slot->pointer)
        slot->pointer = calloc(KIND_COUNT, sizeof(uint64_t));
    uint64_t *bytes = slot ? slot->pointer : NULL;
    if (bytes)
        bytes[compilation->kind] += compilation->code_bytes;
    return bytes != NULL;
}

static bool add_compilation(struct totals *totals, const struct record_compilation *compilation)
{
    cost_add(&totals->kinds[compilation->kind], cost_of(compilation));
    totals->statuses[compilation->status]++;
    totals->discarded += (compilation->flags & COMPILED_IN_VAIN) != 0;
    if (compilation->id < totals->first_id)
        totals->first_id = compilation->id;
    if (compilation->id > totals->last_id)
        totals->last_id = compilation->id;
    return !compilation->collectible_module || charge_to_module(totals, compilation);
}

// Ids rise with the start time, so the selected compilations are one run of ids.
static void add_free(struct totals *totals, const struct record_free *freed)
{
    if (freed->compilation >= totals->first_id && freed->compilation <= totals->last_id)
        totals->freed_bytes[freed->kind] += freed->code_bytes;
}

static void add_unload(struct totals *totals, uint64_t module)
{
    uint64_t *bytes = map_remove(&totals->collectible, module);
    for (size_t kind = 0; bytes && kind < KIND_COUNT; kind++)
        totals->freed_bytes[kind] += bytes[kind];
    free(bytes);
}

static enum reduction take(void *state, const struct event *event)
{
    struct totals *totals = state;
    const struct record *record = event->record;
    if (totals->process != event->process) {
        totals->process = event->process;
        totals->first_id = UINT64_MAX;
        totals->last_id = 0;
        map_free_with_values(&totals->collectible);
    }
    if (record->type == RECORD_FREE)
        add_free(totals, &record->free);
    else if (record->type == RECORD_MODULE_UNLOAD)
        add_unload(totals, record->module_unload.id);
    else if (!add_compilation(totals, &record->compilation))
        return REDUCE_OUT_OF_MEMORY;
    return REDUCE_MORE;
}

struct reducer totals_reducer(struct totals *totals)
{
    unsigned types =
        RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) | RECORDS_OF(RECORD_MODULE_UNLOAD);
    return (struct reducer){totals, types, take};
}

void totals_free(struct totals *totals)
{
    map_free_with_values(&totals->collectible);
}

struct cost totals_sum(const struct totals *totals)
{
    struct cost sum = {0};
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        cost_add(&sum, totals->kinds[kind]);
    return sum;
}

uint64_t totals_live_bytes(const struct totals *totals, enum compilation_kind kind)
{
    // A damaged recording can hold the free of a compilation that it lacks.
    uint64_t made = totals->kinds[kind].code_bytes;
    return made > totals->freed_bytes[kind] ? made - totals->freed_bytes[kind] : 0;
}

uint64_t totals_all_live_bytes(const struct totals *totals)
{
    return totals_live_bytes(totals, KIND_METHOD) + totals_live_bytes(totals, KIND_DYNAMIC) +
           totals_live_bytes(totals, KIND_STUB);
}
