#include "analysis/figures/totals.h"

#include <stdlib.h>

enum {
    IDS_PER_RUN = 64
};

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

static bool mark_freeable(struct totals *totals, uint64_t id)
{
    struct map_slot *run = map_insert(&totals->freeable, id / IDS_PER_RUN + 1);
    if (run)
        run->number |= UINT64_C(1) << id % IDS_PER_RUN;
    return run != NULL;
}

// Clears the compilation's bit, and returns whether it was set.
static bool take_freeable(struct totals *totals, uint64_t id)
{
    struct map_slot *run = map_find(&totals->freeable, id / IDS_PER_RUN + 1);
    uint64_t bit = UINT64_C(1) << id % IDS_PER_RUN;
    if (!run || !(run->number & bit))
        return false;
    run->number &= ~bit;
    if (!run->number)
        (void)map_remove(&totals->freeable, run->key);
    return true;
}

static bool add_compilation(struct totals *totals, const struct record_compilation *compilation)
{
    cost_add(&totals->kinds[compilation->kind], cost_of(compilation));
    totals->statuses[compilation->status]++;
    totals->discarded += (compilation->flags & COMPILED_IN_VAIN) != 0;
    totals->earlier += compilation->origin == ORIGIN_EARLIER;
    if (compilation->collectible_module)
        return charge_to_module(totals, compilation);
    return !totals->is_partial || compilation->kind == KIND_METHOD ||
           mark_freeable(totals, compilation->id);
}

static void add_free(struct totals *totals, const struct record_free *freed)
{
    if (!totals->is_partial || take_freeable(totals, freed->compilation) ||
        totals->has_dropped_rows)
        totals->freed_bytes[freed->kind] += freed->code_bytes;
}

static void add_unload(struct totals *totals, const struct record_module_unload *unload)
{
    const uint64_t whole[KIND_COUNT] = {
        [KIND_METHOD] = unload->method_bytes, [KIND_STUB] = unload->stub_bytes};
    uint64_t *selected = map_remove(&totals->collectible, unload->id);
    const uint64_t *bytes = totals->has_dropped_rows ? whole : selected;
    for (size_t kind = 0; bytes && kind < KIND_COUNT; kind++)
        totals->freed_bytes[kind] += bytes[kind];
    free(selected);
}

// Adds the sums that a checkpoint gives for dropped rows.
static void add_missed(struct totals *totals, const struct running_totals *missed)
{
    totals->has_dropped_rows = true;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        cost_add(&totals->kinds[kind], missed->kinds[kind]);
        totals->freed_bytes[kind] += missed->freed_bytes[kind];
    }
    for (size_t status = 0; status < STATUS_COUNT; status++)
        totals->statuses[status] += missed->statuses[status];
    totals->earlier += missed->origins[ORIGIN_EARLIER];
    totals->dropped_failures += missed->statuses[STATUS_FAILED];
    totals->discarded += missed->discarded;
}

static enum reduction take(void *state, const struct event *event)
{
    struct totals *totals = state;
    const struct record *record = event->record;
    if (totals->process != event->process) {
        totals->process = event->process;
        totals->has_dropped_rows = false;
        map_free(&totals->freeable);
        map_free_with_values(&totals->collectible);
    }
    if (record->type == RECORD_FREE)
        add_free(totals, &record->free);
    else if (record->type == RECORD_MODULE_UNLOAD)
        add_unload(totals, &record->module_unload);
    else if (record->type == RECORD_CHECKPOINT)
        add_missed(totals, cursor_missed(event->cursor));
    else if (!add_compilation(totals, &record->compilation))
        return REDUCE_OUT_OF_MEMORY;
    return REDUCE_MORE;
}

struct reducer totals_reducer(struct totals *totals)
{
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) |
                        RECORDS_OF(RECORD_MODULE_UNLOAD) | RECORDS_OF(RECORD_CHECKPOINT);
    return (struct reducer){.state = totals, .types = types, .take = take};
}

void totals_free(struct totals *totals)
{
    map_free(&totals->freeable);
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
    // A damaged recording may hold a free without its compilation, so more may seem freed than
    // made.
    uint64_t made = totals->kinds[kind].code_bytes;
    return made > totals->freed_bytes[kind] ? made - totals->freed_bytes[kind] : 0;
}

uint64_t totals_all_live_bytes(const struct totals *totals)
{
    return totals_live_bytes(totals, KIND_METHOD) + totals_live_bytes(totals, KIND_DYNAMIC) +
           totals_live_bytes(totals, KIND_STUB);
}
