#include "agent/jit/readiness.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/active_jit.h"
#include "agent/journal/journal.h"
#include "metadata/lookup.h"

static struct host {
    const char *assembly, *name_space;
    // The token is stored before the module, and read after it.
    _Atomic(module_id) module;
    _Atomic(uint32_t) token;
} hosts[] = {
    {.assembly = "Microsoft.Extensions.Hosting",
     .name_space = "Microsoft.Extensions.Hosting.Internal"},
    {.assembly = "Microsoft.AspNetCore.Hosting", .name_space = "Microsoft.AspNetCore.Hosting"},
};
static atomic_bool has_host, was_ready;

static void module_loaded(const struct module *module)
{
    if (profiler_is_attached() || !module->has_metadata || module->flags & IMAGE_COLLECTIBLE)
        return;
    const struct image *image = &module->metadata;
    for (struct host *host = hosts; host < hosts + COUNT_OF(hosts); host++) {
        if (host->module || !span_is(image_assembly_name(image), host->assembly))
            continue;
        uint32_t type = lookup_type(image, host->name_space, "ApplicationLifetime");
        host->token = lookup_method(image, type, "NotifyStarted", "()");
        host->module = module->runtime_id;
        has_host = true;
    }
}

static void note_first_call(module_id module, uint32_t token)
{
    for (const struct host *host = hosts; host < hosts + COUNT_OF(hosts); host++)
        if (token && host->module == module && host->token == token &&
            !atomic_exchange(&was_ready, true))
            journal_write(&(struct record){.type = RECORD_READY, .ready = {session_now()}}, NULL);
}

static void precompiled_found(function_id function)
{
    module_id module = 0;
    uint32_t token = 0;
    if (has_host && !was_ready &&
        clr_get_function_info(profiler_info(), function, NULL, &module, &token) == S_OK)
        note_first_call(module, token);
}

static void compilation_described(struct active_jit *jit)
{
    if (has_host && !was_ready)
        note_first_call(jit->module, (uint32_t)jit->row.token);
}

const struct feature readiness_feature = {
    .events_from_launch.low = MONITOR_CACHE_SEARCHES,
    .module_loaded = module_loaded,
    .precompiled_found = precompiled_found,
    .compilation_described = compilation_described,
};
