#include "agent/earlier.h"

#include "agent/agent.h"
#include "agent/code.h"
#include "agent/compilations.h"
#include "agent/flights.h"
#include "agent/hooks.h"
#include "agent/inventory.h"
#include "agent/journal.h"
#include "agent/lifetimes.h"
#include "control/messages.h"

static bool note_module(UNUSED void *context, struct module *module)
{
    (void)hooks_note(module);
    return true;
}

void earlier_hook_modules(void)
{
    bool is_whole = inventory_modules(note_module, NULL);
    hooks_place_noted();
    if (!is_whole && agent.features & FEATURE_HOOKS && !hooks_are_placed())
        hooks_give_up("the process kept unloading code while its modules were being listed");
}

static bool announce_module(UNUSED void *context, struct module *module)
{
    module_announce_as_earlier(module);
    return true;
}

// False if it is being compiled just now, and must be looked at again.
static bool record_function(UNUSED void *context, const struct jitted_function *function)
{
    struct code_versions versions;
    code_list_versions(function->id, function->version, &versions);
    if (flights_include(function->id))
        return false;
    code_claim_earlier(function->id, function->bodies, &versions);
    for (uint32_t i = 0; i < versions.count; i++)
        if (versions.starts[i])
            compilation_record_earlier((struct clr_function){function->id, function->version},
                                       versions.starts[i], i > 0);
    return true;
}

void earlier_record(void)
{
    bool has_modules = inventory_modules(announce_module, NULL);
    if (!inventory_functions(record_function, NULL) || !has_modules)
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
