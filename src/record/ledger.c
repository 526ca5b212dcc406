#include "record/ledger.h"

#include "base/hash.h"

#include <stdlib.h>

// Past this many other creators of one module's types, the rest share the last one's entry.
enum {
    MOST_GUESTS = 255,
    GUEST_SHIFT = 56
};

void ledger_free(struct ledger *ledger)
{
    map_free_with_values(&ledger->creators);
    map_free_with_values(&ledger->modules);
    *ledger = (struct ledger){0};
}

static void *find_or_add(struct map *map, uint64_t key, size_t size)
{
    void *value = map_get(map, key);
    if (value)
        return value;
    value = calloc(1, size);
    if (value && map_put(map, key, value))
        return value;
    free(value);
    return NULL;
}

// A map has no key 0, so keys are ids plus one. The id UINT64_MAX can come only from damage, and
// counts as the unknown creator.
static uint64_t key_of(uint64_t creator)
{
    return creator == UINT64_MAX ? 1 : creator + 1;
}

static uint64_t creator_key(const struct ledger *ledger, uint64_t creator)
{
    bool is_folded = ledger_is_full(ledger) && !map_find(&ledger->creators, key_of(creator));
    return key_of(is_folded ? 0 : creator);
}

static inline struct creator_stats *open_stats(struct ledger *ledger, uint64_t creator)
{
    if (!ledger->latest || ledger->latest_creator != creator) {
        ledger->latest = find_or_add(&ledger->creators, creator_key(ledger, creator),
                                     sizeof(struct creator_stats));
        ledger->latest_creator = creator;
    }
    return ledger->latest;
}

static inline struct creator_stats *find_stats(const struct ledger *ledger, uint64_t creator)
{
    if (ledger->latest && ledger->latest_creator == creator)
        return ledger->latest;
    return map_get(&ledger->creators, creator_key(ledger, creator));
}

static struct live_module *open_module(struct ledger *ledger, uint64_t id, uint64_t creator,
                                       uint64_t epoch)
{
    struct live_module *module = map_get(&ledger->modules, id);
    if (!module && (module = find_or_add(&ledger->modules, id, sizeof *module)))
        *module = (struct live_module){.creator = creator, .epoch = epoch};
    return module;
}

static uint64_t guest_key(uint64_t module, uint64_t number)
{
    return module ^ number << GUEST_SHIFT;
}

// The entry for what this creator has in the module.
static struct live_module *open_share(struct ledger *ledger, uint64_t id, uint64_t creator,
                                      uint64_t epoch)
{
    struct live_module *share = open_module(ledger, id, creator, epoch);
    for (uint64_t number = 1;
         share && share->creator != creator && number <= MOST_GUESTS && guest_key(id, number);
         number++)
        share = open_module(ledger, guest_key(id, number), creator, share->epoch);
    return share;
}

bool ledger_counts(const struct record_compilation *compilation)
{
    if (compilation->origin == ORIGIN_AGENT || compilation->status == STATUS_UNFINISHED)
        return false;
    if (compilation->status == STATUS_FAILED || compilation->kind == KIND_DYNAMIC)
        return true;
    return compilation->kind == KIND_METHOD && (compilation->shape || compilation->creator);
}

static bool apply_compilation(struct ledger *ledger, const struct record_compilation *compilation,
                              const struct record_image *image)
{
    if (!ledger_counts(compilation))
        return true;
    struct creator_stats *stats = open_stats(ledger, compilation->creator);
    if (!stats)
        return false;
    bool is_new = compilation->code_bytes && !(compilation->flags & COMPILED_AGAIN);
    uint64_t epoch = compilation->epoch;
    if (compilation->collectible_module && compilation->kind == KIND_METHOD) {
        struct live_module *module =
            open_share(ledger, compilation->collectible_module, compilation->creator, epoch);
        if (!module)
            return false;
        module->methods += is_new;
        module->code_bytes += compilation->code_bytes;
        epoch = module->epoch;
    }
    uint64_t live_before = creator_stats_live_bytes(stats);
    creator_stats_charge(stats, compilation);
    if (is_new) {
        creator_stats_add_method(stats, compilation, epoch);
        stats->loaded_methods +=
            compilation->kind == KIND_METHOD && image && !(image->flags & IMAGE_EMITTED);
    }
    ledger->live_bytes += creator_stats_live_bytes(stats) - live_before;
    return true;
}

static void free_bytes(struct ledger *ledger, struct creator_stats *stats, uint64_t bytes)
{
    uint64_t live_before = creator_stats_live_bytes(stats);
    stats->freed_bytes += bytes;
    ledger->live_bytes += creator_stats_live_bytes(stats) - live_before;
}

static void apply_free(struct ledger *ledger, const struct record_free *freed)
{
    struct creator_stats *stats = find_stats(ledger, freed->creator);
    if (stats && freed->kind == KIND_DYNAMIC &&
        population_remove(&stats->methods, 1, freed->epoch, ledger->clock.ended_epoch,
                          freed->time_ns))
        free_bytes(ledger, stats, freed->code_bytes);
}

static bool apply_load(struct ledger *ledger, const struct record_module_load *load,
                       const struct record_image *image)
{
    if (!image || !load->id || image_is_anonymous_host(image))
        return true;
    bool is_collectible = image->flags & IMAGE_COLLECTIBLE;
    if (!is_collectible && (image->flags & IMAGE_ON_DISK))
        return true;
    struct creator_stats *stats = open_stats(ledger, load->creator);
    if (!stats)
        return false;
    if (is_collectible) {
        struct live_module *module = open_module(ledger, load->id, load->creator, load->epoch);
        if (!module)
            return false;
        module->is_counted = true;
    }
    population_add(&stats->modules, load->epoch, load->time_ns);
    stats->loaded_bytes += image->size;
    stats->permanent_modules += !is_collectible;
    stats->module_names |= UINT64_C(1) << hash_bytes(image->name, 0) % 64;
    return true;
}

// False if there is no entry under the key.
static bool unload_share(struct ledger *ledger, uint64_t key,
                         const struct record_module_unload *unload)
{
    struct live_module *module = map_remove(&ledger->modules, key);
    struct creator_stats *stats = module ? find_stats(ledger, module->creator) : NULL;
    if (stats) {
        uint64_t ended = ledger->clock.ended_epoch;
        (void)population_remove(&stats->methods, module->methods, module->epoch, ended,
                                unload->time_ns);
        free_bytes(ledger, stats, module->code_bytes);
        if (population_remove(&stats->modules, module->is_counted, module->epoch, ended,
                              unload->time_ns) &&
            unload->id > stats->newest_unloaded)
            stats->newest_unloaded = unload->id;
    }
    bool was_there = module != NULL;
    free(module);
    return was_there;
}

static void apply_unload(struct ledger *ledger, const struct record_module_unload *unload)
{
    uint64_t number = 0;
    while (number <= MOST_GUESTS && unload_share(ledger, guest_key(unload->id, number), unload))
        number++;
}

static void apply_collected(struct ledger_clock *clock, const struct record_collected *collected)
{
    if (collected->is_finalized && collected->epoch > clock->finalized_epoch)
        clock->finalized_epoch = collected->epoch;
    if (collected->epoch <= clock->ended_epoch)
        return;
    // The epoch can advance by more than one, because collections that overlap end together.
    for (uint64_t i = 0; i < LEDGER_COLLECTIONS && i < collected->epoch - clock->ended_epoch; i++) {
        memmove(clock->ended_ns + 1, clock->ended_ns, sizeof clock->ended_ns - sizeof(uint64_t));
        clock->ended_ns[0] = collected->time_ns;
    }
    clock->ended_epoch = collected->epoch;
}

static bool apply_type(struct ledger *ledger, const struct record_emitted_type *type)
{
    struct creator_stats *stats = open_stats(ledger, type->creator);
    if (stats)
        population_add(&stats->types, type->epoch, type->time_ns);
    return stats != NULL;
}

static bool apply_created_type(struct ledger *ledger, const struct record_created_type *type)
{
    struct creator_stats *stats = open_stats(ledger, type->creator);
    if (stats) {
        stats->created_types++;
        stats->emit_ns += type->emit_ns;
    }
    return stats != NULL;
}

bool ledger_apply(struct ledger *ledger, const struct record *record,
                  const struct record_image *image)
{
    switch (record->type) {
    case RECORD_COMPILATION:
        return apply_compilation(ledger, &record->compilation, image);
    case RECORD_MODULE_LOAD:
        return apply_load(ledger, &record->module_load, image);
    case RECORD_EMITTED_TYPE:
        return apply_type(ledger, &record->emitted_type);
    case RECORD_CREATED_TYPE:
        return apply_created_type(ledger, &record->created_type);
    case RECORD_FINALIZER:
        ledger->clock.stuck_epoch = record->finalizer.epoch;
        return true;
    case RECORD_FREE:
        apply_free(ledger, &record->free);
        return true;
    case RECORD_MODULE_UNLOAD:
        apply_unload(ledger, &record->module_unload);
        return true;
    case RECORD_COLLECTED:
        apply_collected(&ledger->clock, &record->collected);
        return true;
    default:
        return true;
    }
}

bool ledger_enter(struct ledger *ledger, uint64_t creator)
{
    return open_stats(ledger, creator) != NULL;
}

void ledger_settle(struct ledger *ledger, uint64_t now_ns)
{
    ledger->clock.now_ns = now_ns;
    for (struct map_slot *slot = NULL; (slot = map_next(&ledger->creators, slot));)
        ((struct creator_stats *)slot->pointer)->oldest_live_module = 0;
    for (struct map_slot *slot = NULL; (slot = map_next(&ledger->modules, slot));) {
        const struct live_module *module = slot->pointer;
        struct creator_stats *stats =
            module->is_counted ? find_stats(ledger, module->creator) : NULL;
        if (stats && (!stats->oldest_live_module || slot->key < stats->oldest_live_module))
            stats->oldest_live_module = slot->key;
    }
}

bool ledger_next(const struct ledger *ledger, struct ledger_entry *entry)
{
    const struct map_slot *slot = map_next(&ledger->creators, entry->slot);
    if (slot)
        *entry = (struct ledger_entry){slot->key - 1, slot->pointer, slot};
    return slot != NULL;
}
