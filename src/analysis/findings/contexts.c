#include "analysis/findings/contexts.h"

#include "analysis/findings/verdict.h"

#include <stdlib.h>

// A module and its context, or a method and the module that it holds.
struct link {
    uint64_t to, creator;
};

void contexts_free(struct contexts *contexts)
{
    map_free_with_values(&contexts->modules);
    map_free(&contexts->told);
    map_free_with_values(&contexts->holding);
}

static bool add_link(struct map *links, uint64_t from, struct link wanted)
{
    if (!from || !wanted.to || map_find(links, from))
        return true;
    struct link *link = malloc(sizeof *link);
    if (link && map_put(links, from, link)) {
        *link = wanted;
        return true;
    }
    free(link);
    return false;
}

static bool tell(struct contexts *contexts, const struct record_context_unload *unload)
{
    struct map_slot *slot = map_insert(&contexts->told, unload->context_id);
    if (slot && !slot->number)
        slot->number = unload->epoch + 1;
    return slot || !unload->context_id;
}

bool contexts_apply(struct contexts *contexts, const struct record *record)
{
    struct link *gone = NULL;
    switch (record->type) {
    case RECORD_COMPILATION:
        return add_link(
            &contexts->holding, record->compilation.id,
            (struct link){record->compilation.held_module, record->compilation.creator});
    case RECORD_MODULE_LOAD:
        return add_link(&contexts->modules, record->module_load.id,
                        (struct link){record->module_load.context_id, record->module_load.creator});
    case RECORD_CONTEXT_UNLOAD:
        return tell(contexts, &record->context_unload);
    case RECORD_FREE:
        gone = contexts->holding.count ? map_remove(&contexts->holding, record->free.compilation)
                                       : NULL;
        break;
    case RECORD_MODULE_UNLOAD:
        gone = map_remove(&contexts->modules, record->module_unload.id);
        if (gone)
            (void)map_remove(&contexts->told, gone->to);
        break;
    default:
        break;
    }
    free(gone);
    return true;
}

// How many full collections the module's context has outlived since it was told, or 0 if those are
// too few to blame it. An unload takes a collection more than a free, but what a walk finds held
// is.
static uint64_t overdue_age(const struct contexts *contexts, const struct link *module,
                            const struct ledger *ledger, const struct circumstances *around,
                            const struct clues *clues)
{
    const struct map_slot *told = module ? map_find(&contexts->told, module->to) : NULL;
    const struct creator_stats *stats =
        told ? map_get(&ledger->creators, module->creator + 1) : NULL;
    if (!stats || !clues || around->clock.ended_epoch < told->number)
        return 0;
    uint64_t age = around->clock.ended_epoch - (told->number - 1);
    bool is_held =
        told->number <= around->walk.epoch &&
        clues->modules.count * 2 > population_born_by(&stats->modules, around->walk.epoch - 1);
    bool is_overdue =
        age > verdict_survivor_age(stats->modules.greatest_freed_age, &around->clock) &&
        !circumstances_are_stuck(around);
    return is_held || is_overdue ? age : 0;
}

bool contexts_judge(const struct contexts *contexts, const struct ledger *ledger,
                    const struct circumstances *around, const struct map *clues,
                    struct map *referrers)
{
    // A context is charged to whoever loaded its first assembly.
    struct map firsts = {0};
    bool done = true;
    for (const struct map_slot *slot = NULL; done && (slot = map_next(&contexts->modules, slot));) {
        struct map_slot *first = map_insert(&firsts, ((const struct link *)slot->pointer)->to);
        done = first != NULL;
        if (first && (!first->number || slot->key < first->number))
            first->number = slot->key;
    }
    for (struct map_slot *first = NULL; (first = map_next(&firsts, first));) {
        const struct link *module = map_get(&contexts->modules, first->number);
        struct clues *own = map_get(clues, module->creator + 1);
        uint64_t age = overdue_age(contexts, module, ledger, around, own);
        if (age)
            clues_merge(
                own,
                &(struct clues){.told_contexts = 1, .told_age = age, .told_module = first->number});
        first->number = age ? module->creator + 1 : 0;
    }
    for (const struct map_slot *slot = NULL; done && (slot = map_next(&contexts->holding, slot));) {
        const struct link *method = slot->pointer;
        const struct link *module = map_get(&contexts->modules, method->to);
        const struct map_slot *loader = module ? map_find(&firsts, module->to) : NULL;
        struct map_slot *referrer =
            loader && loader->number ? map_insert(referrers, method->creator + 1) : NULL;
        if (referrer)
            referrer->number = loader->number;
    }
    map_free(&firsts);
    return done;
}
