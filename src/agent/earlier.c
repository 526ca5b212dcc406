#include "agent/earlier.h"

#include "agent/agent.h"
#include "agent/code.h"
#include "agent/compilations.h"
#include "agent/flights.h"
#include "agent/hooks.h"
#include "agent/journal.h"
#include "agent/lifetimes.h"
#include "agent/unload_guard.h"
#include "base/hash.h"
#include "control/messages.h"

#include <poll.h>

enum {
    MOST_ATTEMPTS = 100,
    RETRY_MS = 20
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

// Calls `attempt` until it gets through with no module unloading meanwhile.
static bool retry(bool (*attempt)(uint64_t guard))
{
    for (int i = 0; i < MOST_ATTEMPTS && !agent.shutting_down; i++) {
        uint64_t guard = 0;
        if (unload_guard_begin(&guard) && attempt(guard))
            return true;
        (void)poll(NULL, 0, RETRY_MS);
    }
    return false;
}

static bool visit_modules(uint64_t guard, void (*visit)(struct module *))
{
    struct clr_enumerator *enumerator = NULL;
    struct buffer ids = {0};
    bool is_whole = clr_enum_modules(agent.info, &enumerator) == S_OK &&
                    read_all(enumerator, sizeof(module_id), &ids);
    for (size_t i = 0; is_whole && i < ids.size / sizeof(module_id); i++) {
        is_whole = unload_guard_enter(guard);
        struct module *module = is_whole ? module_get(((const module_id *)ids.data)[i]) : NULL;
        if (module)
            visit(module);
        unload_guard_leave();
    }
    buffer_free(&ids);
    return is_whole;
}

static void learn(struct module *module)
{
    hooks_note(module);
}

static bool learn_modules(uint64_t guard)
{
    return visit_modules(guard, learn);
}

static bool announce_modules(uint64_t guard)
{
    return visit_modules(guard, module_announce_as_earlier);
}

void earlier_hook_modules(void)
{
    bool is_whole = retry(learn_modules);
    hooks_place_noted();
    if (!is_whole && agent.features & FEATURE_HOOKS && !hooks_are_placed())
        hooks_give_up("the process kept unloading code while its modules were being listed");
}

// False if it is being compiled just now, and must be looked at again.
static bool record_function(struct clr_function function, uint64_t bodies)
{
    module_id module = 0;
    uint32_t token = 0;
    if (clr_get_function_info(agent.info, function.id, NULL, &module, &token) != S_OK ||
        !module_find(module))
        return true;
    struct code_versions versions;
    code_list_versions(function.id, function.version, &versions);
    if (flights_include(function.id))
        return false;
    code_claim_earlier(function.id, bodies, &versions);
    for (uint32_t i = 0; i < versions.count; i++)
        if (versions.starts[i])
            compilation_record_earlier(function, versions.starts[i], i > 0);
    return true;
}

static bool record_functions(uint64_t guard)
{
    struct clr_enumerator *enumerator = NULL;
    struct buffer list = {0};
    struct map bodies = {0}; // a function is listed once for each piece of code that it has
    bool can_go_on = clr_enum_jited_functions2(agent.info, &enumerator) == S_OK &&
                     read_all(enumerator, sizeof(struct clr_function), &list);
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
        is_whole &= can_go_on && record_function(functions[i], slot->number);
        unload_guard_leave();
        slot->number = 0;
    }
    map_free(&bodies);
    buffer_free(&list);
    return can_go_on && is_whole;
}

void earlier_record(void)
{
    bool has_modules = retry(announce_modules);
    // The runtime walks its code heaps for the list, and crashes if one is freed meanwhile.
    if (modules_may_unload())
        journal_notice(0, "Ordinary methods from before the attach are missing: the runtime cannot "
                          "list them safely in a process that can unload code.");
    else if (!has_modules || !retry(record_functions))
        journal_notice(0, "Some methods from before the attach are missing: the process kept "
                          "unloading or recompiling code while they were being listed.");
}

static void add_dynamic(const struct earlier_method *method)
{
    struct definition *image = module_retain_image((module_id)method->module);
    struct record record = {
        .type = RECORD_COMPILATION,
        .compilation =
            {
                .id = flights_new_id(),
                .kind = span_starts_with(method->name, IL_STUB_PREFIX) ? KIND_STUB : KIND_DYNAMIC,
                .origin = ORIGIN_EARLIER,
                .flags = COMPILED_UNTIMED | COMPILED_IL_UNKNOWN,
                .image = definition_id(image),
                .address = method->address,
                .code_bytes = (uint32_t)method->code_bytes,
                .name = method->name,
                .signature = method->signature,
            },
    };
    lifetime_begin_earlier((function_id)method->function, &record,
                           &(struct journal_needs){.definitions = {image}});
    definition_release(image);
}

bool earlier_add_dynamic(struct span list)
{
    if (!lifetimes_await_earlier())
        return false;
    if (!list.size)
        lifetimes_end_earlier();
    struct reader reader = reader_of(list);
    for (struct earlier_method method; earlier_method_next(&reader, &method);)
        add_dynamic(&method);
    return !reader.failed;
}

void earlier_give_up(void)
{
    if (!lifetimes_await_earlier())
        return;
    lifetimes_end_earlier();
    journal_notice(0, "Dynamic methods from before the attach are missing: the client that was "
                      "listing them ended.");
}
