#include "agent/runtime/inventory.h"

#include "agent/core/profiler.h"
#include "agent/runtime/code.h"
#include "agent/runtime/code_heaps.h"
#include "agent/runtime/unload_guard.h"
#include "base/map.h"

#include <poll.h>

enum {
    MOST_ATTEMPTS = 100,
    RETRY_MS = 20
};

struct walk {
    bool (*visit_module)(void *context, struct module *module);
    bool (*visit_function)(void *context, const struct jitted_function *function);
    void *context;
    uint64_t unloads; // before the list was taken
};

bool inventory_read(struct clr_enumerator *enumerator, size_t item_size, struct buffer *items)
{
    uint32_t count = 0;
    buffer_clear(items);
    bool is_read = enumerator_get_count(enumerator, &count) == S_OK;
    void *room = buffer_extend(items, count * item_size);
    is_read = is_read && room && (!count || enumerator_next(enumerator, count, room, &count) >= 0);
    buffer_truncate(items, is_read ? count * item_size : 0);
    (void)com_release(enumerator);
    return is_read;
}

// False if an unload has made the list void. Leave the guard in either case.
static bool enter_guard(const struct walk *walk)
{
    unload_guard_enter(GUARD_HOUSEKEEPING);
    return unload_guard_count() == walk->unloads && !profiler_is_shutting_down();
}

// Unloads wait for this pass, which is short, so that it gets through however often they come.
static bool learn_modules(struct buffer *ids)
{
    struct clr_enumerator *enumerator = NULL;
    unload_guard_enter(GUARD_HOUSEKEEPING);
    bool is_read = clr_enum_modules(profiler_info(), &enumerator) == S_OK &&
                   inventory_read(enumerator, sizeof(module_id), ids);
    for (size_t i = 0; is_read && i < ids->size / sizeof(module_id); i++)
        (void)module_get(((const module_id *)ids->data)[i]);
    unload_guard_leave(GUARD_HOUSEKEEPING);
    return is_read;
}

// `done` holds the modules that need no second visit.
static bool walk_modules(struct walk *walk, struct map *done)
{
    struct buffer ids = {0};
    walk->unloads = unload_guard_count();
    bool is_whole = learn_modules(&ids);
    for (size_t i = 0; i < ids.size / sizeof(module_id); i++) {
        module_id id = ((const module_id *)ids.data)[i];
        bool is_list_good = enter_guard(walk);
        struct module *module = is_list_good ? module_find(id) : module_find_lasting(id);
        // A module that cannot unload need not hold up the unloading of others.
        if (module && !(module->flags & IMAGE_COLLECTIBLE))
            unload_guard_leave(GUARD_HOUSEKEEPING);
        if (module && !map_find(done, module->id)) {
            bool is_done = walk->visit_module(walk->context, module);
            (void)map_insert(done, is_done ? module->id : 0);
            is_whole &= is_done;
        }
        is_whole &= is_list_good || module;
        unload_guard_leave(GUARD_HOUSEKEEPING);
    }
    buffer_free(&ids);
    return is_whole;
}

bool inventory_modules(bool (*visit)(void *context, struct module *module), void *context)
{
    struct walk walk = {.visit_module = visit, .context = context};
    struct map done = {0};
    bool is_whole = walk_modules(&walk, &done);
    for (int i = 1; !is_whole && i < MOST_ATTEMPTS && !profiler_is_shutting_down(); i++) {
        (void)poll(NULL, 0, RETRY_MS);
        is_whole = walk_modules(&walk, &done);
    }
    map_free(&done);
    return is_whole;
}

static void list_rejit_versions(function_id function, struct buffer *versions)
{
    uint32_t count = 0;
    if (clr_get_rejit_ids(profiler_info(), function, 0, &count, NULL) < 0 || !count)
        return;
    uint32_t capacity = count;
    rejit_id *room = buffer_extend(versions, capacity * sizeof *room);
    if (!room || clr_get_rejit_ids(profiler_info(), function, capacity, &count, room) < 0)
        count = 0;
    buffer_truncate(versions, (count < capacity ? count : capacity) * sizeof *room);
}

// `bodies` is the number of pieces of code that all the function's ReJIT versions have together.
static bool visit_function(const struct walk *walk, function_id id, uint64_t bodies)
{
    struct jitted_function function = {.id = id};
    if (clr_get_function_info(profiler_info(), id, NULL, &function.module, &function.token) !=
            S_OK ||
        !module_find(function.module))
        return true;
    struct buffer versions = {0};
    list_rejit_versions(id, &versions);
    bool is_done = true;
    for (size_t i = 0; i < versions.size / sizeof(rejit_id); i++) {
        function.version = ((const rejit_id *)versions.data)[i];
        function.bodies = function.version ? code_count_versions(id, function.version) : 0;
        bodies -= function.bodies < bodies ? function.bodies : bodies;
        is_done &= !function.bodies || walk->visit_function(walk->context, &function);
    }
    buffer_free(&versions);
    function.version = 0;
    function.bodies = bodies;
    return (!bodies || walk->visit_function(walk->context, &function)) && is_done;
}

// EnumJITedFunctions2 would give the ReJIT versions too. But it takes two of the runtime's locks
// in the order opposite to a rundown's, and so deadlocks .NET 8 and 9 beside another tool.
static bool list_functions(struct walk *walk, struct buffer *list)
{
    struct clr_enumerator *enumerator = NULL;
    bool is_read = enter_guard(walk) && code_heaps_unload_history() != UNLOADS_SOME &&
                   clr_enum_jited_functions(profiler_info(), &enumerator) == S_OK &&
                   inventory_read(enumerator, sizeof(struct clr_function), list);
    unload_guard_leave(GUARD_HOUSEKEEPING);
    return is_read;
}

// Visits the functions that are still in `bodies`, and removes each that needs no second visit.
// False if an unload has made the list void.
static bool visit_functions(const struct walk *walk, const struct buffer *list, struct map *bodies)
{
    bool can_go_on = true;
    for (size_t i = 0; can_go_on && i < list->size / sizeof(struct clr_function); i++) {
        function_id id = ((const struct clr_function *)list->data)[i].id;
        const struct map_slot *slot = map_find(bodies, id);
        if (!slot)
            continue;
        can_go_on = enter_guard(walk);
        if (can_go_on && visit_function(walk, id, slot->number))
            (void)map_remove(bodies, id);
        unload_guard_leave(GUARD_HOUSEKEEPING);
    }
    return can_go_on;
}

bool inventory_functions(bool (*visit)(void *context, const struct jitted_function *function),
                         void *context)
{
    struct walk walk = {.visit_function = visit, .context = context};
    struct buffer list = {0};
    struct map bodies = {0}; // a function is listed once for each piece of code that it has
    bool can_go_on = list_functions(&walk, &list);
    for (size_t i = 0; can_go_on && i < list.size / sizeof(struct clr_function); i++) {
        struct map_slot *slot = map_insert(&bodies, ((const struct clr_function *)list.data)[i].id);
        can_go_on = slot != NULL;
        if (slot)
            slot->number++;
    }
    for (int i = 0; can_go_on && bodies.count && i < MOST_ATTEMPTS; i++) {
        (void)poll(NULL, 0, i ? RETRY_MS : 0);
        can_go_on = visit_functions(&walk, &list, &bodies);
    }
    bool is_whole = can_go_on && !bodies.count;
    map_free(&bodies);
    buffer_free(&list);
    return is_whole;
}
