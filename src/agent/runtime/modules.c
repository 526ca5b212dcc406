#include "agent/runtime/modules.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/runtime/collections.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/utf16.h"
#include "clr/import.h"
#include "metadata/debug_directory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map modules;     // by the runtime's id
static struct map precompiled; // the size of each ReadyToRun image, by its address; none unloads
// The modules that have an image and cannot unload, by their assembly's name. NULL if two share
// one.
static struct map lasting;
static uint64_t last_id;
static atomic_uint_fast64_t generation, collectible_count, collectible_session;
static atomic_bool entry_seen;
static _Atomic(const struct module *) core_library;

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
    if (clr_get_module_info2(profiler_info(), module->runtime_id, &base, PATH_MAX, &length, text,
                             &assembly, &flags) < 0 &&
        !flags)
        return false;
    module->flags = image_flags(flags);
    module->has_metadata = base && !(module->flags & IMAGE_EMITTED) &&
                           image_open(&module->metadata, base, IMAGE_SIZE_FROM_HEADERS,
                                      flags & CLR_MODULE_FLAT_LAYOUT ? IMAGE_FLAT : IMAGE_MAPPED);

    if (module->has_metadata && module->metadata.has_ready_to_run_code)
        module->flags |= IMAGE_PRECOMPILED;

    struct buffer path = {0};
    struct buffer name = {0};
    struct record record = {.type = RECORD_IMAGE};
    struct debug_directory debug = debug_directory_read(&module->metadata);
    if (module->flags & IMAGE_ON_DISK)
        utf16_to_utf8(&path, text, utf16_length(text, PATH_MAX));
    if (module->has_metadata) {
        buffer_append_span(&name, image_assembly_name(&module->metadata));
        record.image.mvid = image_mvid(&module->metadata);
        record.image.pdb_id = (struct span){debug.pdb_id, debug.has_pdb ? PDB_ID_SIZE : 0};
        record.image.pdb_path = debug.pdb_path;
        // The host loads the program before any other assembly that has an entry point.
        if (image_entry_point(&module->metadata) && !atomic_exchange(&entry_seen, true))
            module->flags |= IMAGE_ENTRY;
    } else if (clr_get_assembly_info(profiler_info(), assembly, PATH_MAX, &length, text, NULL,
                                     NULL) >= 0) {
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

struct module *module_describe(module_id runtime_id)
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

struct module *module_find(module_id runtime_id)
{
    lock(&table_lock);
    struct module *module = map_get(&modules, runtime_id);
    unlock(&table_lock);
    return module;
}

struct module *module_find_lasting(module_id runtime_id)
{
    lock(&table_lock);
    struct module *module = map_get(&modules, runtime_id);
    bool lasts = module && !(module->flags & IMAGE_COLLECTIBLE);
    unlock(&table_lock);
    return lasts ? module : NULL;
}

// Records it once a session. `origin` is NULL unless the runtime is announcing the load just now.
static void record_load(struct module *module, const struct module_origin *origin, bool is_earlier)
{
    struct definition *creator = origin ? origin->creator : NULL;
    struct load_context *context = origin ? origin->context : NULL;
    lock(&table_lock);
    uint64_t session = session_number();
    uint64_t epoch = collections_epoch();
    bool is_news = session && module->stats.session != session;
    if (is_news)
        module->stats =
            (struct module_stats){.session = session, .creator = creator, .epoch = epoch};
    unlock(&table_lock);
    if (!is_news)
        return;

    struct record_module_load load = {
        .id = module->id,
        .image = module->image->id,
        .time_ns = is_earlier ? 0 : session_now(),
        .creator = definition_id(creator),
        .epoch = epoch,
        .is_earlier = is_earlier,
    };
    if (context && (module->flags & (IMAGE_COLLECTIBLE | IMAGE_EMITTED)) == IMAGE_COLLECTIBLE) {
        load.context = buffer_span(&context->name);
        load.context_id = context->id;
    }
    if (creator && module->flags & IMAGE_COLLECTIBLE) {
        collectible_session = session;
        collections_note_untested();
    }
    journal_write(&(struct record){.type = RECORD_MODULE_LOAD, .module_load = load},
                  &(struct journal_needs){.definitions = {module->image, creator}});
    if (context) {
        buffer_clear(&context->name);
        context->id = 0;
    }
}

void module_announce_as_earlier(struct module *module)
{
    record_load(module, NULL, true);
}

bool module_is_plain_file(const struct module *module)
{
    return (module->flags & (IMAGE_ON_DISK | IMAGE_COLLECTIBLE)) == IMAGE_ON_DISK;
}

struct definition *module_creator(const struct module *module, uint64_t session)
{
    if (module_is_plain_file(module))
        return NULL;
    lock(&table_lock);
    struct definition *creator = module->stats.session == session ? module->stats.creator : NULL;
    unlock(&table_lock);
    return creator;
}

struct definition *module_retain_image(module_id runtime_id)
{
    lock(&table_lock);
    const struct module *module = map_get(&modules, runtime_id);
    struct definition *image = module ? definition_retain(module->image) : NULL;
    unlock(&table_lock);
    return image;
}

bool modules_contain(uintptr_t address)
{
    bool is_inside = false;
    lock(&table_lock);
    for (const struct map_slot *slot = NULL; !is_inside && (slot = map_next(&precompiled, slot));)
        is_inside = address - slot->key < slot->number;
    unlock(&table_lock);
    return is_inside;
}

// Called under the lock.
static bool add(struct module *module)
{
    if (!map_put(&modules, module->runtime_id, module))
        return false;
    module->id = ++last_id;
    collectible_count += (module->flags & IMAGE_COLLECTIBLE) != 0;
    if (!core_library && module->has_metadata && !(module->flags & IMAGE_COLLECTIBLE) &&
        span_is(image_assembly_name(&module->metadata), CORE_LIBRARY))
        core_library = module;
    if (module->has_metadata && !(module->flags & IMAGE_COLLECTIBLE)) {
        uint64_t key = hash_key(image_assembly_name(&module->metadata), 0);
        (void)map_put(&lasting, key, map_find(&lasting, key) ? NULL : module);
    }
    struct span bytes = module->metadata.bytes;
    struct map_slot *range =
        module->flags & IMAGE_READY_TO_RUN ? map_insert(&precompiled, (uintptr_t)bytes.data) : NULL;
    if (range)
        range->number = bytes.size;
    return true;
}

struct module *module_publish(module_id runtime_id, struct module *module,
                              const struct module_origin *origin)
{
    lock(&table_lock);
    struct module *known = map_get(&modules, runtime_id);
    bool is_added = module && !known && add(module);
    unlock(&table_lock);

    if (!is_added) {
        if (!known)
            journal_lose(RECORD_MODULE_LOAD, ENOMEM);
        module_free(module);
        return known;
    }
    record_load(module, origin, profiler_is_attached() && !origin);
    return module;
}

struct module *module_get(module_id runtime_id)
{
    struct module *known = module_find(runtime_id);
    return known || !runtime_id ? known
                                : module_publish(runtime_id, module_describe(runtime_id), NULL);
}

const struct module *module_find_by_name(struct span assembly)
{
    lock(&table_lock);
    const struct module *module = map_get(&lasting, hash_key(assembly, 0));
    unlock(&table_lock);
    return module;
}

uint64_t modules_count(void)
{
    lock(&table_lock);
    uint64_t count = modules.count;
    unlock(&table_lock);
    return count;
}

bool modules_have_collectible(void)
{
    return collectible_count > 0;
}

uint64_t modules_collectible_session(void)
{
    return collectible_session;
}

static struct record_image image_of(const struct module *module)
{
    struct record record;
    size_t size = 0;
    return record_decode(module->image->encoded, &record, &size) == DECODED
               ? record.image
               : (struct record_image){0};
}

struct span module_assembly_name(const struct module *module)
{
    return image_of(module).name;
}

struct span module_path(const struct module *module)
{
    return image_of(module).path;
}

// The runtime crashes if it is asked for the IL of an emitted method that has none. Reflection.Emit
// stores none for a method with one of these flags.
static bool emitted_method_has_il(const struct module *module, uint32_t token)
{
    enum {
        ABSTRACT_OR_PINVOKE = 0x2400,        // ECMA-335 II.23.1.10
        NOT_IL_OR_PRESERVES_SIGNATURE = 0x87 // II.23.1.11
    };
    struct clr_import *import = NULL;
    if (clr_get_module_metadata(profiler_info(), module->runtime_id, METADATA_READ, &IID_IMPORT_2,
                                &import) != S_OK)
        return false;
    uint32_t flags = 0, implementation = 0;
    bool is_known = import_is_valid_token(import, token) &&
                    import_get_method_props(import, token, NULL, NULL, 0, NULL, &flags, NULL, NULL,
                                            NULL, &implementation) >= 0;
    (void)com_release(import);
    return is_known && !(flags & ABSTRACT_OR_PINVOKE) &&
           !(implementation & NOT_IL_OR_PRESERVES_SIGNATURE);
}

bool module_method_body(const struct module *module, uint32_t token, struct method_body *body)
{
    if (module->flags & IMAGE_EMITTED && !emitted_method_has_il(module, token))
        return false;
    const uint8_t *bytes = NULL;
    uint32_t size = 0;
    return clr_get_il_function_body(profiler_info(), module->runtime_id, token, &bytes, &size) ==
               S_OK &&
           method_body_read((struct span){bytes, size}, body);
}

void module_add_code(module_id runtime_id, const struct record_compilation *row)
{
    lock(&table_lock);
    struct module *module = map_get(&modules, runtime_id);
    if (module)
        module->stats.code_bytes[row->kind] += row->code_bytes;
    unlock(&table_lock);
}

void module_unloading(module_id runtime_id)
{
    // What the runtime tears down as it exits proves nothing about leaks, and may still be in use.
    if (profiler_is_shutting_down())
        return;
    lock(&table_lock);
    struct module *module = map_remove(&modules, runtime_id);
    struct module_stats stats = module ? module->stats : (struct module_stats){0};
    generation++;
    collectible_count -= module && module->flags & IMAGE_COLLECTIBLE;
    unlock(&table_lock);
    if (!module)
        return;

    struct record_module_unload unload = {
        .id = module->id,
        .image = module->image->id,
        .time_ns = session_now(),
        .method_bytes = stats.code_bytes[KIND_METHOD],
        .stub_bytes = stats.code_bytes[KIND_STUB],
        .creator = definition_id(stats.creator),
        .epoch = stats.epoch,
    };
    if (stats.session && stats.session == session_number())
        journal_write(&(struct record){.type = RECORD_MODULE_UNLOAD, .module_unload = unload},
                      &(struct journal_needs){.definitions = {module->image, stats.creator}});
    module_free(module);
}

const struct module *modules_core_library(void)
{
    return core_library;
}

uint64_t modules_generation(void)
{
    return generation;
}
