#include "analysis/findings/earlier_kin.h"

#include "record/kin.h"

#include <stdlib.h>

enum {
    MOST_MAKERS = 1 << 16,
    // What was garbage at the first full collection is freed after the second.
    FIRST_EVICTING_EPOCH = 3
};

struct maker {
    uint64_t creator, kin, sized_kin, made;
};

void earlier_kin_free(struct earlier_kin *kin)
{
    map_free(&kin->listed);
    map_free(&kin->live);
    map_free(&kin->evicted);
    map_free_with_values(&kin->makers);
}

static bool add(struct map *counts, uint64_t key, uint64_t amount)
{
    struct map_slot *slot = map_insert(counts, key);
    if (slot)
        slot->number += amount;
    return slot || !key;
}

static uint64_t count_of(const struct map *counts, uint64_t key)
{
    const struct map_slot *slot = map_find(counts, key);
    return slot ? slot->number : 0;
}

static bool add_method(struct earlier_kin *kin, const struct record_compilation *row)
{
    uint64_t loose = kin_of(row->name, row->signature);
    uint64_t sized = hash_pair(loose, row->code_bytes);
    if (row->origin == ORIGIN_EARLIER)
        return add(&kin->listed, row->id, loose) && add(&kin->live, sized, 1);
    uint64_t key = hash_pair(sized, row->creator);
    struct maker *maker = map_get(&kin->makers, key);
    if (!maker && kin->makers.count >= MOST_MAKERS)
        return true;
    if (!maker && !((maker = calloc(1, sizeof *maker)) && map_put(&kin->makers, key, maker))) {
        free(maker);
        return false;
    }
    *maker = (struct maker){row->creator, loose, sized, maker->made + 1};
    return true;
}

bool earlier_kin_apply(struct earlier_kin *kin, const struct record *record,
                       const struct ledger_clock *clock)
{
    if (record->type == RECORD_COMPILATION)
        return record->compilation.kind != KIND_DYNAMIC || !record->compilation.code_bytes ||
               add_method(kin, &record->compilation);
    uint64_t freed = record->type == RECORD_EARLIER_FREE ? record->earlier_free.kin : 0;
    if (record->type == RECORD_FREE && (freed = count_of(&kin->listed, record->free.compilation))) {
        struct map_slot *live = map_find(&kin->live, hash_pair(freed, record->free.code_bytes));
        if (live && live->number)
            live->number--;
        (void)map_remove(&kin->listed, record->free.compilation);
    }
    return clock->ended_epoch < FIRST_EVICTING_EPOCH || add(&kin->evicted, freed, 1);
}

// How many of the maker's methods have outlived a collection or two, as far as its creator's have.
static uint64_t weight_of(const struct maker *maker, const struct ledger *ledger)
{
    const struct creator_stats *stats = map_get(&ledger->creators, maker->creator + 1);
    uint64_t ended = ledger->clock.ended_epoch;
    if (!stats || !stats->methods.made || ended < 2)
        return 0;
    return maker->made * population_born_by(&stats->methods, ended - 2) * 256 / stats->methods.made;
}

static double share_of(const struct map *counts, const struct map *weights, uint64_t key,
                       uint64_t weight)
{
    return (double)count_of(counts, key) * (double)weight / (double)count_of(weights, key);
}

bool earlier_kin_share(const struct earlier_kin *kin, const struct ledger *ledger,
                       const struct map *clues)
{
    struct map weights = {0};
    bool done = true;
    for (const struct map_slot *slot = NULL; done && (slot = map_next(&kin->makers, slot));) {
        const struct maker *maker = slot->pointer;
        uint64_t weight = weight_of(maker, ledger);
        done = add(&weights, maker->kin, weight) && add(&weights, maker->sized_kin, weight);
    }
    for (const struct map_slot *slot = NULL; done && (slot = map_next(&kin->makers, slot));) {
        const struct maker *maker = slot->pointer;
        uint64_t weight = weight_of(maker, ledger);
        struct clues *own = map_get(clues, maker->creator + 1);
        if (!weight || !own)
            continue;
        own->earlier_live += share_of(&kin->live, &weights, maker->sized_kin, weight);
        own->earlier_evicted += share_of(&kin->evicted, &weights, maker->kin, weight);
    }
    map_free(&weights);
    return done;
}
