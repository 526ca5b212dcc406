#include "agent/runtime/naming.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/runtime/name_cache.h"
#include "base/hash.h"
#include "base/utf16.h"
#include "record/kin.h"

#include <stdlib.h>

enum {
    USUAL_NAME_LENGTH = 128
};

static void read_signature(struct function_facts *facts, struct span blob)
{
    struct reader reader = reader_of(blob);
    facts->has_signature = signature_read_method(&reader, &facts->signature);
}

bool dynamic_function_read(struct dynamic_function *described, function_id function)
{
    *described = (struct dynamic_function){0};
    described->name = buffer_in(described->storage, sizeof described->storage);
    clr_char usual[USUAL_NAME_LENGTH] = {0};
    const uint8_t **blob = &described->signature.data;
    uint32_t blob_size = 0;
    uint32_t length = 0;
    hresult status =
        clr_get_dynamic_function_info(profiler_info(), function, &described->module, blob,
                                      &blob_size, USUAL_NAME_LENGTH, &length, usual);
    clr_char *text = usual;
    if (length > USUAL_NAME_LENGTH && (text = calloc(length, sizeof *text)))
        status = clr_get_dynamic_function_info(profiler_info(), function, &described->module, blob,
                                               &blob_size, length, &length, text);
    bool is_read = text && status >= 0;
    if (is_read) {
        size_t units = utf16_length(text, length);
        utf16_to_utf8(&described->name, text, units < NAME_MAX_BYTES ? units : NAME_MAX_BYTES);
        if (units > NAME_MAX_BYTES)
            buffer_append_text(&described->name, "...");
        described->signature.size = blob_size;
    }
    if (text != usual)
        free(text);
    return is_read;
}

static void name_dynamic_function(struct namer *namer, function_id function,
                                  struct function_facts *facts, struct buffer *name,
                                  struct buffer *signature)
{
    struct dynamic_function described;
    if (dynamic_function_read(&described, function)) {
        buffer_append_span(name, buffer_span(&described.name));
        name->failed |= described.name.failed;
        facts->module = namer_visit(namer, described.module);
    }
    buffer_free(&described.name);
    if (!facts->module || !signature)
        return;
    struct span blob = described.signature;
    read_signature(facts, blob);
    name_dynamic_signature(facts->module, blob, signature);
}

void name_dynamic_signature(const struct module *host, struct span blob, struct buffer *out)
{
    uint64_t key = hash_key(blob, host->id);
    if (name_cache_find(key, out))
        return;
    size_t start = out->size;
    struct handle_naming naming;
    handle_naming_open(&naming, host);
    if (name_signature(&naming.naming, blob, out) && !out->failed)
        name_cache_add(key, (struct span){out->data + start, out->size - start});
    handle_naming_close(&naming);
}

uint64_t name_kin_of_freed(function_id function)
{
    struct dynamic_function described;
    struct buffer signature = {0};
    const struct module *host =
        dynamic_function_read(&described, function) ? module_find_lasting(described.module) : NULL;
    bool is_known = host && name_cache_find(hash_key(described.signature, host->id), &signature);
    uint64_t kin = is_known ? kin_of(buffer_span(&described.name), buffer_span(&signature)) : 0;
    buffer_free(&signature);
    buffer_free(&described.name);
    return kin;
}

static void name_with_signature(const struct naming *naming, struct function_facts *facts,
                                struct buffer *name, struct buffer *signature)
{
    size_t start = name->size;
    uint32_t parent = 0;
    struct span blob = {0};
    if (signature &&
        naming->scope->calls->member(naming->scope, facts->token, name, &parent, &blob))
        read_signature(facts, blob);
    buffer_truncate(name, start);
    (void)name_method(naming, facts->token, name, signature);
}

class_id function_shared_type(function_id function)
{
    const struct method_desc_layout *layout = profiler_runtime()->method_desc;
    const uint8_t *description = (const uint8_t *)function; // NOLINT(performance-no-int-to-ptr)
    class_id type = 0;
    if (layout) {
        size_t distance = (size_t)description[layout->distance_offset] * layout->distance_unit;
        memcpy(&type, description - distance - layout->chunk_header_bytes, sizeof type);
    }
    return type;
}

static void name_defined_function(struct namer *namer, function_id function, class_id exact_type,
                                  struct function_facts *facts, struct buffer *name,
                                  struct buffer *signature)
{
    struct class_arguments of_method = {.count = 0};
    struct class_arguments of_type = {.count = 0};
    class_id type = 0;
    module_id module_id = 0;
    if (clr_get_function_info2(profiler_info(), function, 0, &type, &module_id, &facts->token,
                               USUAL_TYPE_ARGUMENTS, &of_method.count, of_method.types) < 0)
        return;
    if (of_method.count == USUAL_TYPE_ARGUMENTS) // see class_arguments_read
        (void)clr_get_function_info2(profiler_info(), function, 0, &type, &module_id, &facts->token,
                                     0, &of_method.count, NULL);
    facts->module = namer_visit(namer, module_id);
    if (!facts->module)
        return;
    if (!type)
        type = function_shared_type(function);
    type = exact_type ? exact_type : type;
    // The runtime itself supplies Get, Set, Address and the constructors of an array type.
    if (!token_row(facts->token)) {
        facts->token = 0;
        (void)name_type_handle(type, name);
        buffer_append_text(name, ARRAY_METHOD_ENDING);
        return;
    }
    (void)class_arguments_read(&of_type, type, NULL, NULL);
    facts->type = type;
    facts->is_generic = of_type.count || of_method.count;

    struct module_scope scope;
    struct naming naming = {.of_type = namer_arguments(namer, &of_type),
                            .of_method = namer_arguments(namer, &of_method),
                            .scope = module_scope_open(&scope, facts->module, facts->token)};
    if (naming.scope)
        name_with_signature(&naming, facts, name, signature);
    module_scope_close(&scope);
    class_arguments_free(&of_type);
    class_arguments_free(&of_method);
}

struct function_facts name_function_of(function_id function, class_id type, struct buffer *name,
                                       struct buffer *signature)
{
    struct namer namer = {0};
    struct function_facts facts = {0};
    clr_bool is_dynamic = 0;
    size_t before = name->size;
    facts.is_dynamic =
        clr_is_function_dynamic(profiler_info(), function, &is_dynamic) == S_OK && is_dynamic;
    if (facts.is_dynamic)
        name_dynamic_function(&namer, function, &facts, name, signature);
    else
        name_defined_function(&namer, function, type, &facts, name, signature);
    if (name->size == before && !facts.module)
        buffer_append_text(name, "?");
    facts.collectible = namer.collectible;
    return facts;
}

struct function_facts name_function(function_id function, struct buffer *name,
                                    struct buffer *signature)
{
    return name_function_of(function, 0, name, signature);
}

static bool is_field_of(const struct metadata_scope *scope, uint32_t field, uint32_t type)
{
    struct buffer name = {0};
    struct span signature = {0};
    uint32_t parent = 0;
    bool exists = scope && scope->calls->member(scope, field, &name, &parent, &signature);
    buffer_free(&name);
    return exists && parent == type;
}

static bool has_field(const struct module *module, uint32_t field, uint32_t type)
{
    struct module_scope scope;
    bool is_in_image = module->has_metadata && tables_has(&module->metadata.tables, type);
    bool has_it =
        is_field_of(module_scope_open(&scope, module, is_in_image ? type : field), field, type);
    module_scope_close(&scope);
    return has_it;
}

bool field_handle_read(uintptr_t field, struct field_facts *facts)
{
    // No call describes a field's handle, so this reads the runtime's own structure.
    const struct field_desc_layout *layout = profiler_runtime()->field_desc;
    if (!layout)
        return false;
    const uint8_t *description = (const uint8_t *)field; // NOLINT(performance-no-int-to-ptr)
    uint32_t row_and_flags = 0;
    memcpy(&facts->type, description + layout->type_offset, sizeof facts->type);
    memcpy(&row_and_flags, description + layout->row_offset, sizeof row_and_flags);

    module_id module_id = 0;
    uint32_t type_token = 0;
    if (clr_get_class_id_info2(profiler_info(), facts->type, &module_id, &type_token, NULL, 0,
                               &(uint32_t){0}, NULL) < 0 ||
        !(facts->module = module_get(module_id)))
        return false;
    // The row is tried as it stands, and then without the hash that may be packed above it.
    facts->token = token_of(TABLE_FIELD, token_row(row_and_flags));
    if (has_field(facts->module, facts->token, type_token))
        return true;
    facts->token = token_of(TABLE_FIELD, row_and_flags & layout->packed_row_mask);
    return has_field(facts->module, facts->token, type_token);
}

bool name_field_handle(uintptr_t field, class_id type, struct buffer *out)
{
    struct field_facts facts;
    if (!field_handle_read(field, &facts))
        return false;
    struct class_arguments arguments = {.count = 0};
    (void)class_arguments_read(&arguments, type ? type : facts.type, NULL, NULL);
    struct module_scope scope;
    struct naming naming = {.of_type = namer_arguments(&(struct namer){0}, &arguments),
                            .scope = module_scope_open(&scope, facts.module, facts.token)};
    bool is_named = naming.scope && name_field(&naming, facts.token, out);
    module_scope_close(&scope);
    class_arguments_free(&arguments);
    return is_named;
}

struct span recordable_name(struct span name)
{
    return session_has(FEATURE_NO_STRINGS) ? text_before_pattern(name) : name;
}
