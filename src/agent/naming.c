#include "agent/naming.h"

#include "agent/agent.h"
#include "agent/module_scope.h"
#include "base/utf16.h"
#include "metadata/names.h"

#include <stdlib.h>

enum {
    MOST_TYPE_ARGUMENTS = 32,
    // This recursion runs on the program's stacks, which may be small.
    DEEPEST_TYPE = 24,
    // A type can double in size with each level of nesting; this bounds the time spent on it.
    MOST_TYPES_IN_A_NAME = 2048,
    USUAL_NAME_LENGTH = 128,
};

// The state of naming one function.
struct namer {
    struct module *collectible;
    unsigned depth;
    unsigned types_named;
};

struct arguments {
    class_id types[MOST_TYPE_ARGUMENTS];
    uint32_t count;
    struct span *names;
    struct buffer text;
};

static struct module *visit_module(struct namer *namer, module_id id)
{
    struct module *module = module_get(id);
    // With several, the newest: it is the one that depends on the others.
    if (module && module->flags & IMAGE_COLLECTIBLE &&
        (!namer->collectible || module->id > namer->collectible->id))
        namer->collectible = module;
    return module;
}

static bool name_class(struct namer *namer, class_id type, struct buffer *out);

// NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_TYPE

static struct type_arguments name_arguments(struct namer *namer, struct arguments *arguments)
{
    size_t count = arguments->count < MOST_TYPE_ARGUMENTS ? arguments->count : MOST_TYPE_ARGUMENTS;
    arguments->names = count ? calloc(count, sizeof *arguments->names) : NULL;
    if (!arguments->names)
        return (struct type_arguments){0};
    size_t unnamed = 0;
    for (size_t i = 0; i < count; i++) {
        size_t before = arguments->text.size;
        unnamed += !name_class(namer, arguments->types[i], &arguments->text);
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

static void arguments_free(struct arguments *arguments)
{
    free(arguments->names);
    buffer_free(&arguments->text);
}

static bool name_array(struct namer *namer, class_id type, struct buffer *out)
{
    // C# writes the outermost rank first: an array of int[,] is int[][,].
    uint32_t ranks[DEEPEST_TYPE];
    size_t count = 0;
    int kind = 0;
    while (type && count < DEEPEST_TYPE &&
           clr_is_array_class(agent.info, type, &kind, &type, &ranks[count]) == S_OK)
        count++;
    if (count == 0)
        return false;
    (void)name_class(namer, type, out);
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "[%.*s]", (int)ranks[i] - 1, ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,");
    return true;
}

static bool name_defined_type(struct namer *namer, class_id type, struct buffer *out)
{
    struct arguments arguments = {.count = 0};
    module_id module_id = 0;
    uint32_t token = 0;
    if (clr_get_class_id_info2(agent.info, type, &module_id, &token, NULL, MOST_TYPE_ARGUMENTS,
                               &arguments.count, arguments.types) < 0)
        return false;
    const struct module *module = visit_module(namer, module_id);
    if (!module)
        return false;
    struct module_scope scope;
    struct naming naming = {.of_type = name_arguments(namer, &arguments),
                            .scope = module_scope_open(&scope, module, token)};
    if (naming.scope)
        (void)name_type(&naming, token, out);
    module_scope_close(&scope);
    arguments_free(&arguments);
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

static bool name_handle(void *namer, uint64_t handle, struct buffer *out)
{
    return name_class(namer, (class_id)handle, out);
}

static void name_dynamic_function(struct namer *namer, function_id function,
                                  struct function_facts *facts, struct buffer *name,
                                  struct buffer *signature)
{
    clr_char usual[USUAL_NAME_LENGTH] = {0};
    module_id module_id = 0;
    struct span blob = {0};
    uint32_t blob_size = 0;
    uint32_t length = 0;
    hresult status = clr_get_dynamic_function_info(agent.info, function, &module_id, &blob.data,
                                                   &blob_size, USUAL_NAME_LENGTH, &length, usual);
    clr_char *text = usual;
    if (length > USUAL_NAME_LENGTH && (text = calloc(length, sizeof *text)))
        status = clr_get_dynamic_function_info(agent.info, function, &module_id, &blob.data,
                                               &blob_size, length, &length, text);
    if (text && status >= 0) {
        size_t units = utf16_length(text, length);
        utf16_to_utf8(name, text, units < NAME_MAX_BYTES ? units : NAME_MAX_BYTES);
        if (units > NAME_MAX_BYTES)
            buffer_append_text(name, "...");
        facts->module = visit_module(namer, module_id);
    }
    if (text != usual)
        free(text);
    if (!facts->module || !signature)
        return;

    // The types in its signature do not decide when it is freed.
    struct namer for_signature = {0};
    struct module_scope scope;
    struct naming naming = {.scope = module_scope_open(&scope, facts->module, 0),
                            .name_handle = name_handle,
                            .context = &for_signature};
    blob.size = blob_size;
    (void)name_signature(&naming, blob, signature);
    module_scope_close(&scope);
}

// .NET 8 and 9 do not tell the type of a method that instantiations share. There a function's id
// points into a chunk of descriptions, which starts with that type.
static class_id shared_type_of(function_id function)
{
    enum {
        LAST_SILENT_RUNTIME = 9,
        INDEX_OFFSET = 2,
        CHUNK_HEADER_SIZE = 24,
        ALIGNMENT = 8
    };
    const uint8_t *description = (const uint8_t *)function; // NOLINT(performance-no-int-to-ptr)
    class_id type = 0;
    if (agent.runtime_major <= LAST_SILENT_RUNTIME)
        memcpy(&type,
               description - CHUNK_HEADER_SIZE - (size_t)description[INDEX_OFFSET] * ALIGNMENT,
               sizeof type);
    return type;
}

static void name_defined_function(struct namer *namer, function_id function,
                                  struct function_facts *facts, struct buffer *name,
                                  struct buffer *signature)
{
    struct arguments of_method = {.count = 0};
    struct arguments of_type = {.count = 0};
    class_id type = 0;
    module_id module_id = 0;
    if (clr_get_function_info2(agent.info, function, 0, &type, &module_id, &facts->token,
                               MOST_TYPE_ARGUMENTS, &of_method.count, of_method.types) < 0)
        return;
    facts->module = visit_module(namer, module_id);
    if (!facts->module)
        return;
    if (!type)
        type = shared_type_of(function);
    if (!type || clr_get_class_id_info2(agent.info, type, NULL, NULL, NULL, MOST_TYPE_ARGUMENTS,
                                        &of_type.count, of_type.types) < 0)
        of_type.count = 0;

    struct module_scope scope;
    struct naming naming = {.of_type = name_arguments(namer, &of_type),
                            .of_method = name_arguments(namer, &of_method),
                            .scope = module_scope_open(&scope, facts->module, facts->token)};
    if (naming.scope)
        (void)name_method(&naming, facts->token, name, signature);
    module_scope_close(&scope);
    arguments_free(&of_type);
    arguments_free(&of_method);
}

struct function_facts name_function(function_id function, struct buffer *name,
                                    struct buffer *signature)
{
    struct namer namer = {0};
    struct function_facts facts = {0};
    clr_bool is_dynamic = 0;
    size_t before = name->size;
    facts.is_dynamic =
        clr_is_function_dynamic(agent.info, function, &is_dynamic) == S_OK && is_dynamic;
    if (facts.is_dynamic)
        name_dynamic_function(&namer, function, &facts, name, signature);
    else
        name_defined_function(&namer, function, &facts, name, signature);
    if (name->size == before && !facts.module)
        buffer_append_text(name, "?");
    facts.collectible = namer.collectible;
    return facts;
}
