#include "agent/runtime/module_scope.h"

#include "agent/core/profiler.h"
#include "base/utf16.h"

#include <stdlib.h>

// The runtime's own limit on a name.
enum {
    LONGEST_NAME = 1024
};

static struct clr_import *import_of(const struct metadata_scope *scope, uint32_t token)
{
    struct clr_import *import = ((const struct module_scope *)scope)->import;
    // Tokens come from IL that may be broken, and not every call checks them.
    return import_is_valid_token(import, token) ? import : NULL;
}

static bool append_name(hresult status, const clr_char *text, struct buffer *name)
{
    if (status < 0)
        return false;
    size_t length = utf16_length(text, LONGEST_NAME);
    utf16_to_utf8(name, text, length);
    if (length >= LONGEST_NAME - 1)
        buffer_append_text(name, "...");
    return true;
}

static bool read_type(const struct metadata_scope *scope, uint32_t token, struct buffer *name,
                      uint32_t *enclosing)
{
    struct clr_import *import = import_of(scope, token);
    clr_char text[LONGEST_NAME];
    uint32_t length = 0;
    uint32_t outer = 0;
    hresult status = E_FAIL;
    text[0] = 0;
    if (import && token_table(token) == TABLE_TYPE_DEF) {
        status = import_get_type_def_props(import, token, text, LONGEST_NAME, &length, NULL, NULL);
        if (import_get_nested_class_props(import, token, &outer) != S_OK)
            outer = 0;
    } else if (import && token_table(token) == TABLE_TYPE_REF) {
        status = import_get_type_ref_props(import, token, &outer, text, LONGEST_NAME, &length);
    }
    *enclosing = token_table(outer) == token_table(token) ? outer : 0;
    return append_name(status, text, name);
}

static bool read_member(const struct metadata_scope *scope, uint32_t token, struct buffer *name,
                        uint32_t *parent, struct span *signature)
{
    struct clr_import *import = import_of(scope, token);
    clr_char text[LONGEST_NAME];
    uint32_t length = 0;
    uint32_t size = 0;
    hresult status = E_FAIL;
    text[0] = 0;
    if (import && token_table(token) == TABLE_MEMBER_REF)
        status = import_get_member_ref_props(import, token, parent, text, LONGEST_NAME, &length,
                                             &signature->data, &size);
    else if (import &&
             (token_table(token) == TABLE_METHOD_DEF || token_table(token) == TABLE_FIELD))
        status = import_get_member_props(import, token, parent, text, LONGEST_NAME, &length, NULL,
                                         &signature->data, &size, NULL, NULL, NULL, NULL, NULL);
    signature->size = size;
    // The runtime gives no parent for a member of <Module>, which is the first type.
    if (status >= 0 && token_row(*parent) == 0)
        *parent = token_of(TABLE_TYPE_DEF, 1);
    return append_name(status, text, name);
}

static bool read_blob(const struct metadata_scope *scope, uint32_t token, struct span *blob,
                      uint32_t *method)
{
    struct clr_import *import = import_of(scope, token);
    uint32_t size = 0;
    hresult status = E_FAIL;
    if (import && token_table(token) == TABLE_TYPE_SPEC)
        status = import_get_type_spec_from_token(import, token, &blob->data, &size);
    else if (import && token_table(token) == TABLE_STAND_ALONE_SIG)
        status = import_get_sig_from_token(import, token, &blob->data, &size);
    else if (import && token_table(token) == TABLE_METHOD_SPEC)
        status = import_get_method_spec_props(import, token, method, &blob->data, &size);
    blob->size = size;
    return status >= 0;
}

static bool read_generic_parameter(const struct metadata_scope *scope, uint32_t owner,
                                   uint32_t index, struct buffer *name)
{
    struct clr_import *import = import_of(scope, owner);
    if (!import)
        return false;
    void *enumerator = NULL;
    clr_char text[LONGEST_NAME];
    uint32_t token = 0, count = 0, position = 0, length = 0;
    hresult status = E_FAIL;
    text[0] = 0;
    while (status < 0 &&
           import_enum_generic_params(import, &enumerator, owner, &token, 1, &count) == S_OK) {
        status = import_get_generic_param_props(import, token, &position, NULL, NULL, NULL, text,
                                                LONGEST_NAME, &length);
        if (position != index)
            status = E_FAIL;
    }
    (void)import_close_enum(import, enumerator);
    return append_name(status, text, name);
}

static bool read_literal(const struct metadata_scope *scope, uint32_t token, struct buffer *text)
{
    struct clr_import *import = import_of(scope, token);
    uint32_t length = 0;
    if (!import || import_get_user_string(import, token, NULL, 0, &length) < 0)
        return false;
    clr_char *units = calloc((size_t)length + 1, sizeof *units);
    bool is_read = units && import_get_user_string(import, token, units, length, NULL) >= 0;
    if (is_read)
        utf16_to_utf8(text, units, length);
    free(units);
    return is_read;
}

static bool read_origin(const struct metadata_scope *scope, uint32_t type, struct buffer *assembly,
                        uint32_t *base)
{
    struct clr_import *import = import_of(scope, type);
    uint32_t length = 0, home = 0;
    *base = 0;
    if (import && token_table(type) == TABLE_TYPE_DEF)
        return import_get_type_def_props(import, type, NULL, 0, &length, NULL, base) >= 0;
    if (!import || import_get_type_ref_props(import, type, &home, NULL, 0, &length) < 0)
        return false;
    if (token_table(home) != TABLE_ASSEMBLY_REF || !import_of(scope, home))
        return true;
    struct clr_assembly_import *assemblies = NULL;
    if (com_query(import, &IID_ASSEMBLY_IMPORT, &assemblies) != S_OK)
        return false;
    clr_char text[LONGEST_NAME];
    text[0] = 0;
    hresult status = import_get_assembly_ref_props(assemblies, home, NULL, NULL, text, LONGEST_NAME,
                                                   &length, NULL, NULL, NULL, NULL);
    (void)com_release(assemblies);
    return append_name(status, text, assembly);
}

const struct metadata_scope *module_scope_open_whole(struct module_scope *scope,
                                                     const struct module *module)
{
    static const struct metadata_scope_calls calls = {
        read_type, read_member, read_blob, read_generic_parameter, read_literal, read_origin,
    };
    *scope = (struct module_scope){.through_runtime.calls = &calls};
    if (clr_get_module_metadata(profiler_info(), module->runtime_id, METADATA_READ, &IID_IMPORT_2,
                                &scope->import) != S_OK)
        scope->import = NULL;
    return scope->import ? &scope->through_runtime : NULL;
}

const struct metadata_scope *module_scope_open(struct module_scope *scope,
                                               const struct module *module, uint32_t token)
{
    const struct tables *tables = &module->metadata.tables;
    bool is_in_image = token_table(token) == TABLE_USER_STRING
                           ? token_row(token) < tables->user_strings.size
                           : !token || tables_has(tables, token);
    if (!module->has_metadata || !is_in_image)
        return module_scope_open_whole(scope, module);
    scope->import = NULL;
    return &module->metadata.scope;
}

void module_scope_close(struct module_scope *scope)
{
    if (scope->import)
        (void)com_release(scope->import);
    scope->import = NULL;
}
