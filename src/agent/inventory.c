#include "agent/inventory.h"

#include "agent/agent.h"
#include "agent/unload_guard.h"
#include "base/hash.h"
#include "base/map.h"

#include <poll.h>

enum {
    MOST_ATTEMPTS = 100,
    RETRY_MS = 20
};

// The runtime walks its code heaps to list functions, and crashes if an unload frees one meanwhile.
// So that list waits far longer for an unload to be over than the list of modules does.
enum {
    USUAL_QUIET_MS = 20,
    CAUTIOUS_QUIET_MS = 1000
};

struct walk {
    uint64_t quiet_ms;
    bool (*visit_module)(void *context, struct module *module);
    bool (*visit_function)(void *context, const struct jitted_function *function);
    void *context;
    struct map done; // the modules that need no second visit
};

// Fills `items` from the enumerator, which it releases.
static bool read_all(struct clr_enumerator *enumerator, size_t item_size, struct buffer *items)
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

static bool walk_modules(struct walk *walk, uint64_t guard)
{
    struct clr_enumerator *enumerator = NULL;
    struct buffer ids = {0};
    bool is_whole = clr_enum_modules(agent.info, &enumerator) == S_OK &&
                    read_all(enumerator, sizeof(module_id), &ids);
    for (size_t i = 0; is_whole && i < ids.size / sizeof(module_id); i++) {
        is_whole = unload_guard_enter(guard);
        struct module *module = is_whole ? module_get(((const module_id *)ids.data)[i]) : NULL;
        uint64_t id = module ? module->id : 0;
        // One that cannot unload need not hold up the unloading of others.
        if (module && !(module->flags & IMAGE_COLLECTIBLE))
            unload_guard_leave();
        if (module && !map_find(&walk->done, id)) {
            is_whole = walk->visit_module(walk->context, module);
            (void)map_insert(&walk->done, is_whole ? id : 0);
        }
        unload_guard_leave();
    }
    buffer_free(&ids);
    return is_whole;
}

static bool visit_function(const struct walk *walk, struct clr_function listed, uint64_t bodies)
{
    struct jitted_function function = {
        .id = listed.id, .version = listed.version, .bodies = bodies};
    if (clr_get_function_info(agent.info, listed.id, NULL, &function.module, &function.token) !=
            S_OK ||
        !module_find(function.module))
        return true;
    return walk->visit_function(walk->context, &function);
}

static bool walk_functions(struct walk *walk, uint64_t guard)
{
    struct clr_enumerator *enumerator = NULL;
    struct buffer list = {0};
    struct map bodies = {0}; // a function is listed once for each piece of code that it has
    bool can_go_on = unload_guard_enter(guard) &&
                     clr_enum_jited_functions2(agent.info, &enumerator) == S_OK &&
                     read_all(enumerator, sizeof(struct clr_function), &list);
    unload_guard_leave();
    const struct clr_function *functions = (const struct clr_function *)list.data;
    size_t count = list.size / sizeof *functions;
    for (size_t i = 0; can_go_on && i < count; i++) {
        struct map_slot *slot =
            map_insert(&bodies, hash_pair(functions[i].id, functions[i].version));
        can_go_on = slot != NULL;
        if (slot)
            slot->number++;
    }

    bool is_whole = true;
    for (size_t i = 0; can_go_on && i < count; i++) {
        struct map_slot *slot = map_find(&bodies, hash_pair(functions[i].id, functions[i].version));
        if (!slot || !slot->number)
            continue;
        can_go_on = unload_guard_enter(guard) && !agent.shutting_down;
        is_whole &= can_go_on && visit_function(walk, functions[i], slot->number);
        unload_guard_leave();
        slot->number = 0;
    }
    map_free(&bodies);
    buffer_free(&list);
    return can_go_on && is_whole;
}

// Tries until a walk gets through with no module unloading meanwhile.
static bool retry(struct walk *walk, bool (*attempt)(struct walk *, uint64_t guard))
{
    bool is_whole = false;
    for (int i = 0; !is_whole && i < MOST_ATTEMPTS && !agent.shutting_down; i++) {
        uint64_t guard = 0;
        if (i > 0)
            (void)poll(NULL, 0, RETRY_MS);
        is_whole = unload_guard_begin(&guard, walk->quiet_ms) && attempt(walk, guard);
    }
    map_free(&walk->done);
    return is_whole;
}

bool inventory_modules(bool (*visit)(void *context, struct module *module), void *context)
{
    return retry(&(struct walk){USUAL_QUIET_MS, .visit_module = visit, .context = context},
                 walk_modules);
}

bool inventory_functions(bool (*visit)(void *context, const struct jitted_function *function),
                         void *context)
{
    uint64_t quiet_ms = modules_may_unload() ? CAUTIOUS_QUIET_MS : USUAL_QUIET_MS;
    return retry(&(struct walk){quiet_ms, .visit_function = visit, .context = context},
                 walk_functions);
}
