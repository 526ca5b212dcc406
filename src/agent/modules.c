#include "agent/modules.h"

#include "agent/agent.h"
#include "agent/journal.h"
#include "agent/lock.h"
#include "base/map.h"
#include "base/utf16.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map modules; // by the runtime's id
static uint64_t last_id;
static atomic_uint_fast64_t generation;
static atomic_bool entry_seen;

static uint64_t image_flags(uint32_t runtime_flags)
{
    uint64_t flags = 0;
    if (runtime_flags & CLR_MODULE_DYNAMIC)
        flags |= IMAGE_EMITTED;
    else if (runtime_flags & CLR_MODULE_DISK)
        flags |= IMAGE_ON_DISK;
    if (runtime_flags & CLR_MODULE_COLLECTIBLE)
        flags |= IMAGE_COLLECTIBLE;
    if (runtime_flags & CLR_MODULE_READY_TO_RUN)
        flags |= IMAGE_READY_TO_RUN;
    return flags;
}

// `text` is room for PATH_MAX units.
static bool describe(struct module *module, clr_char *text)
{
    const uint8_t *base = NULL;
    assembly_id assembly = 0;
    uint32_t flags = 0;
    uint32_t length = 0;
    if (clr_get_module_info2(agent.info, module->runtime_id, &base, PATH_MAX, &length, text,
                             &assembly, &flags) < 0 &&
        !flags)
        return false;
    module->flags = image_flags(flags);
    module->has_metadata = base && !(module->flags & IMAGE_EMITTED) &&
                           image_open(&module->metadata, base, IMAGE_SIZE_FROM_HEADERS,
                                      flags & CLR_MODULE_FLAT_LAYOUT ? IMAGE_FLAT : IMAGE_MAPPED);

    struct buffer path = {0};
    struct buffer name = {0};
    struct record record = {.type = RECORD_IMAGE};
    if (module->flags & IMAGE_ON_DISK)
        utf16_to_utf8(&path, text, utf16_length(text, PATH_MAX));
    if (module->has_metadata) {
        buffer_append_span(&name, image_assembly_name(&module->metadata));
        record.image.mvid = image_mvid(&module->metadata);
        // The host loads the program before any other assembly that has an entry point.
        if (image_entry_point(&module->metadata) && !atomic_exchange(&entry_seen, true))
            module->flags |= IMAGE_ENTRY;
    } else if (clr_get_assembly_info(agent.info, assembly, PATH_MAX, &length, text, NULL, NULL) >=
               0) {
        utf16_to_utf8(&name, text, utf16_length(text, PATH_MAX));
    }
    record.image.flags = module->flags;
    record.image.name = buffer_span(&name);
    record.image.path = buffer_span(&path);
    module->image = definition_intern(&record, NULL, 0);
    buffer_free(&path);
    buffer_free(&name);
    return module->image != NULL;
}

static void module_free(struct module *module)
{
    if (module)
        definition_release(module->image);
    free(module);
}

static struct module *module_new(module_id runtime_id)
{
    struct module *module = calloc(1, sizeof *module);
    clr_char *text = calloc(PATH_MAX, sizeof *text);
    if (module)
        module->runtime_id = runtime_id;
    if (!module || !text || !describe(module, text)) {
        module_free(module);
        module = NULL;
    }
    free(text);
    return module;
}

struct module *module_get(module_id runtime_id)
{
    lock(&table_lock);
    struct module *known = map_get(&modules, runtime_id);
    unlock(&table_lock);
    if (known || !runtime_id)
        return known;

    struct module *module = module_new(runtime_id);
    lock(&table_lock);
    known = map_get(&modules, runtime_id);
    bool is_added = module && !known && map_put(&modules, runtime_id, module);
    if (is_added)
        module->id = ++last_id;
    unlock(&table_lock);

    if (!is_added) {
        if (!known)
            journal_lose(RECORD_MODULE_LOAD, ENOMEM);
        module_free(module);
        return known;
    }
    struct record_module_load load = {module->id, module->image->id, agent_now()};
    journal_write(&(struct record){.type = RECORD_MODULE_LOAD, .module_load = load},
                  &(struct journal_needs){.definitions = {module->image}});
    return module;
}

void module_add_code(module_id runtime_id, const struct record_compilation *row)
{
    lock(&table_lock);
    struct module *module = map_get(&modules, runtime_id);
    if (module)
        module->code_bytes[row->kind] += row->code_bytes;
    unlock(&table_lock);
}

void module_unloading(module_id runtime_id)
{
    // What the runtime tears down as it exits proves nothing about leaks, and may still be in use.
    if (agent.shutting_down)
        return;
    lock(&table_lock);
    struct module *module = map_remove(&modules, runtime_id);
    generation++;
    unlock(&table_lock);
    if (!module)
        return;

    struct record_module_unload unload = {
        .id = module->id,
        .image = module->image->id,
        .time_ns = agent_now(),
        .method_bytes = module->code_bytes[KIND_METHOD],
        .stub_bytes = module->code_bytes[KIND_STUB],
    };
    journal_write(&(struct record){.type = RECORD_MODULE_UNLOAD, .module_unload = unload},
                  &(struct journal_needs){.definitions = {module->image}});
    module_free(module);
}

uint64_t modules_generation(void)
{
    return generation;
}
