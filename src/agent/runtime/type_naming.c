#include "agent/runtime/type_naming.h"

#include <stdlib.h>

#include "agent/core/profiler.h"
#include "agent/runtime/name_cache.h"
#include "base/hash.h"

enum {
    // This recursion runs on the program's stacks, which may be small.
    DEEPEST_TYPE = 24,
    // A type can double in size with each level of nesting; this bounds the time spent on it.
    MOST_TYPES_IN_A_NAME = 2048,
};

struct module *namer_visit(struct namer *namer, module_id id)
{
    struct module *module = module_get(id);
    // Of several collectible modules the newest is kept, because it depends on the others.
    if (module && module->flags & IMAGE_COLLECTIBLE &&
        (!namer->collectible || module->id > namer->collectible->id))
        namer->collectible = module;
    return module;
}

bool class_arguments_read(struct class_arguments *arguments, class_id type, module_id *module,
                          uint32_t *token)
{
    if (!type ||
        clr_get_class_id_info2(profiler_info(), type, module, token, NULL, USUAL_TYPE_ARGUMENTS,
                               &arguments->count, arguments->types) < 0) {
        arguments->count = 0;
        return false;
    }
    // The runtime counts no further than the room that it is given, unless that is none.
    if (arguments->count == USUAL_TYPE_ARGUMENTS)
        (void)clr_get_class_id_info2(profiler_info(), type, NULL, NULL, NULL, 0, &arguments->count,
                                     NULL);
    if (arguments->count > USUAL_TYPE_ARGUMENTS)
        arguments->many = calloc(MOST_TYPE_ARGUMENTS, sizeof *arguments->many);
    if (arguments->many)
        (void)clr_get_class_id_info2(profiler_info(), type, NULL, NULL, NULL, MOST_TYPE_ARGUMENTS,
                                     &(uint32_t){0}, arguments->many);
    return true;
}

static bool name_class(struct namer *namer, class_id type, struct buffer *out);

// NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_TYPE

struct type_arguments namer_arguments(struct namer *namer, struct class_arguments *arguments)
{
    const class_id *types = arguments->many ? arguments->many : arguments->types;
    size_t known = arguments->many ? MOST_TYPE_ARGUMENTS : USUAL_TYPE_ARGUMENTS;
    size_t count = arguments->count < known ? arguments->count : known;
    arguments->names = count ? calloc(count, sizeof *arguments->names) : NULL;
    if (!arguments->names)
        return (struct type_arguments){0};
    size_t unnamed = 0;
    for (size_t i = 0; i < count; i++) {
        size_t before = arguments->text.size;
        unnamed += !name_class(namer, types[i], &arguments->text);
        if (i + 1 == count && count < arguments->count)
            buffer_append_text(&arguments->text, ", ...");
        arguments->names[i].size = arguments->text.size - before;
    }
    // The runtime cannot name the parameters of an open generic type, but the metadata can.
    if (arguments->text.failed || unnamed == count)
        return (struct type_arguments){0};
    const uint8_t *next = arguments->text.data;
    for (size_t i = 0; i < count; next += arguments->names[i++].size)
        arguments->names[i].data = next;
    return (struct type_arguments){arguments->names, count};
}

void class_arguments_free(struct class_arguments *arguments)
{
    free(arguments->many);
    free(arguments->names);
    buffer_free(&arguments->text);
}

static bool name_array(struct namer *namer, class_id type, struct buffer *out)
{
    // C# writes the outermost rank first: an array of int[,] is int[][,].
    uint32_t ranks[DEEPEST_TYPE];
    size_t count = 0;
    int kind = 0;
    for (class_id element = 0;
         type && count < DEEPEST_TYPE &&
         clr_is_array_class(profiler_info(), type, &kind, &element, &ranks[count]) == S_OK;
         count++)
        type = element;
    if (count == 0)
        return false;
    (void)name_class(namer, type, out);
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "[%.*s]", (int)ranks[i] - 1, ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,");
    return true;
}

static bool name_defined_type(struct namer *namer, class_id type, struct buffer *out)
{
    struct class_arguments arguments = {.count = 0};
    module_id module_id = 0;
    uint32_t token = 0;
    if (!class_arguments_read(&arguments, type, &module_id, &token))
        return false;
    const struct module *module = namer_visit(namer, module_id);
    if (!module) {
        class_arguments_free(&arguments);
        return false;
    }
    struct module_scope scope;
    struct naming naming = {.of_type = namer_arguments(namer, &arguments),
                            .scope = module_scope_open(&scope, module, token)};
    if (naming.scope)
        (void)name_type(&naming, token, out);
    module_scope_close(&scope);
    class_arguments_free(&arguments);
    return naming.scope != NULL;
}

static bool name_class(struct namer *namer, class_id type, struct buffer *out)
{
    if (namer->depth >= DEEPEST_TYPE || ++namer->types_named > MOST_TYPES_IN_A_NAME) {
        buffer_append_text(out, "...");
        return true;
    }
    namer->depth++;
    bool is_named = type && (name_defined_type(namer, type, out) || name_array(namer, type, out));
    namer->depth--;
    if (!is_named)
        buffer_append_text(out, "?");
    return is_named;
}

// NOLINTEND(misc-no-recursion)

bool name_type_handle(class_id type, struct buffer *out)
{
    return name_class(&(struct namer){0}, type, out);
}

uint64_t type_collectible_module(class_id type)
{
    uint64_t id = 0;
    uint8_t storage[256];
    struct buffer text = buffer_in(storage, sizeof storage);
    uint64_t key = hash_pair(type, NAME_OF_COLLECTIBLE);
    if (name_cache_find(key, &text)) {
        id = reader_u64(&(struct reader){.data = text.data, .size = text.size});
    } else {
        struct namer namer = {0};
        (void)name_class(&namer, type, &text);
        id = namer.collectible ? namer.collectible->id : 0;
        name_cache_add(key, (struct span){(const uint8_t *)&id, sizeof id});
    }
    buffer_free(&text);
    return id;
}

static bool name_handle(void *context, uint64_t handle, struct buffer *out)
{
    (void)context;
    return name_type_handle((class_id)handle, out);
}

static bool find_definition(void *context, uint64_t handle, const struct metadata_scope **scope,
                            uint32_t *token)
{
    (void)context;
    module_id id = 0;
    uint32_t count = 0;
    if (clr_get_class_id_info2(profiler_info(), (class_id)handle, &id, token, NULL, 0, &count,
                               NULL) < 0)
        return false;
    const struct module *module = module_get(id);
    if (!module || !module->has_metadata || !tables_has(&module->metadata.tables, *token))
        return false;
    *scope = &module->metadata.scope;
    return true;
}

void handle_naming_open(struct handle_naming *naming, const struct module *host)
{
    naming->naming = (struct naming){.scope = module_scope_open(&naming->scope, host, 0),
                                     .name_handle = name_handle,
                                     .find_definition = find_definition};
}

void handle_naming_close(struct handle_naming *naming)
{
    module_scope_close(&naming->scope);
}
