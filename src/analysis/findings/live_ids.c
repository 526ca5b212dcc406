#include "analysis/findings/live_ids.h"

enum {
    IDS_PER_RUN = 64,
    RUN_BITS = 38 // the creator has the rest of a key
};

static uint64_t key_of(uint64_t creator, uint64_t id)
{
    return (creator + 1) << RUN_BITS | (id / IDS_PER_RUN & ((UINT64_C(1) << RUN_BITS) - 1));
}

void live_ids_free(struct live_ids *ids)
{
    map_free(&ids->runs);
    map_free(&ids->first_freed);
    ids->last_key = 0;
}

bool live_ids_apply(struct live_ids *ids, const struct record *record)
{
    if (record->type == RECORD_FREE) {
        uint64_t id = record->free.compilation;
        struct map_slot *run = map_find(&ids->runs, key_of(record->free.creator, id));
        uint64_t key = record->free.creator + 1;
        struct map_slot *first =
            run && key != ids->last_key ? map_insert(&ids->first_freed, ids->last_key = key) : NULL;
        if (first && !first->number)
            first->number = id;
        if (run && !(run->number &= ~(UINT64_C(1) << id % IDS_PER_RUN)))
            (void)map_remove(&ids->runs, run->key);
        return true;
    }
    const struct record_compilation *made = &record->compilation;
    if (record->type != RECORD_COMPILATION || made->kind != KIND_DYNAMIC || !made->code_bytes)
        return true;
    // Only damage gives a creator so high that its key is 0.
    uint64_t key = key_of(made->creator, made->id);
    struct map_slot *run = key ? map_insert(&ids->runs, key) : NULL;
    if (run)
        run->number |= UINT64_C(1) << made->id % IDS_PER_RUN;
    return run || !key;
}

bool live_ids_find_oldest(const struct live_ids *ids, struct map *oldest)
{
    for (const struct map_slot *run = NULL; (run = map_next(&ids->runs, run));) {
        uint64_t creator_key = run->key >> RUN_BITS;
        uint64_t id = (run->key - (creator_key << RUN_BITS)) * IDS_PER_RUN +
                      (uint64_t)__builtin_ctzll(run->number);
        struct map_slot *slot = creator_key ? map_insert(oldest, creator_key) : NULL;
        if (creator_key && !slot)
            return false;
        if (slot && (!slot->number || id < slot->number))
            slot->number = id;
    }
    return true;
}

uint64_t live_ids_prefer_freed(const struct live_ids *ids, uint64_t creator, uint64_t id)
{
    const struct map_slot *run = map_find(&ids->runs, key_of(creator, id));
    const struct map_slot *freed = map_find(&ids->first_freed, creator + 1);
    return run && run->number >> id % IDS_PER_RUN & 1 && freed ? freed->number : id;
}
