#include "agent/jit/native_imports.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/runtime/module_scope.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/utf16.h"
#include "metadata/flags.h"
#include "metadata/names.h"
#include "metadata/signature.h"

#include <stdlib.h>

enum {
    // ECMA-335 II.22.22 and II.22.31
    IMPORT_METHOD_COLUMN = 1,
    IMPORT_NAME_COLUMN = 2,
    IMPORT_LIBRARY_COLUMN = 3,
    LIBRARY_NAME_COLUMN = 0,

    LONGEST_NAME = 1024, // the runtime's own limit
};

static pthread_mutex_t imports_lock = PTHREAD_MUTEX_INITIALIZER;
// A buffer of imports for each public P/Invoke, by key_of. It holds copies, which outlive their
// modules, so loading an assembly again adds nothing.
static struct map published;
static atomic_bool has_published;

static void append_import(struct buffer *out, struct span library, struct span symbol)
{
    if (!out || span_is(library, "QCall"))
        return;
    buffer_append_counted(out, library);
    buffer_append_counted(out, symbol);
}

static void append_row(const struct tables *tables, uint32_t import, struct buffer *out)
{
    uint32_t library = tables_reference(tables, import, IMPORT_LIBRARY_COLUMN);
    append_import(out, tables_string(tables, library, LIBRARY_NAME_COLUMN),
                  tables_string(tables, import, IMPORT_NAME_COLUMN));
}

static bool read_from_image(const struct tables *tables, uint32_t method, struct buffer *out)
{
    if (!(tables_cell(tables, method, COLUMN_METHOD_DEF_FLAGS) & METHOD_PINVOKE))
        return false;
    uint32_t import = tables_find(tables, TABLE_IMPL_MAP, IMPORT_METHOD_COLUMN, method, 0);
    if (import)
        append_row(tables, import, out);
    return import != 0;
}

static bool read_from_runtime(struct clr_import *metadata, uint32_t method, struct buffer *out)
{
    clr_char text[LONGEST_NAME];
    uint32_t flags = 0, length = 0, library_token = 0;
    // The flag is quick to read, while the runtime may have to search for the import.
    if (!import_is_valid_token(metadata, method) ||
        import_get_method_props(metadata, method, NULL, NULL, 0, NULL, &flags, NULL, NULL, NULL,
                                NULL) < 0 ||
        !(flags & METHOD_PINVOKE) ||
        import_get_pinvoke_map(metadata, method, &flags, text, LONGEST_NAME, &length,
                               &library_token) < 0)
        return false;
    struct buffer library = {0}, symbol = {0};
    utf16_to_utf8(&symbol, text, utf16_length(text, LONGEST_NAME));
    if (import_is_valid_token(metadata, library_token) &&
        import_get_module_ref_props(metadata, library_token, text, LONGEST_NAME, &length) >= 0)
        utf16_to_utf8(&library, text, utf16_length(text, LONGEST_NAME));
    append_import(out, buffer_span(&library), buffer_span(&symbol));
    buffer_free(&library);
    buffer_free(&symbol);
    return true;
}

// A key that a method's definition shares with references to it: its full name and the number of
// its parameters. 0 if the token is no method.
static uint64_t key_of(const struct metadata_scope *scope, uint32_t token)
{
    uint8_t storage[192];
    struct buffer name = buffer_in(storage, sizeof storage);
    struct span blob = {0};
    struct method_signature signature = {0};
    uint32_t parent = 0;
    // A TypeSpec is a generic type or an array, and neither can have a P/Invoke.
    bool is_known = scope->calls->member(scope, token, &name, &parent, &blob) &&
                    token_table(parent) != TABLE_TYPE_SPEC;
    struct reader reader = reader_of(blob);
    buffer_clear(&name);
    is_known = is_known && signature_read_method(&reader, &signature) && !signature.has_this &&
               name_method(&(struct naming){.scope = scope}, token, &name, NULL);
    uint64_t key = is_known ? hash_key(buffer_span(&name), signature.parameter_count) : 0;
    buffer_free(&name);
    return key;
}

static bool read_published(uint64_t key, struct buffer *out)
{
    lock(&imports_lock);
    const struct buffer *imports = map_get(&published, key);
    if (imports && out)
        buffer_append_span(out, buffer_span(imports));
    unlock(&imports_lock);
    return imports != NULL;
}

bool native_imports_of(const struct module *module, uint32_t token, struct buffer *out)
{
    bool is_reference = token_table(token) == TABLE_MEMBER_REF;
    if (is_reference ? !has_published : token_table(token) != TABLE_METHOD_DEF || !token_row(token))
        return false;
    struct module_scope scope;
    const struct metadata_scope *names = module_scope_open(&scope, module, token);
    bool is_import = false;
    if (names && is_reference)
        is_import = read_published(key_of(names, token), out);
    else if (names && scope.import)
        is_import = read_from_runtime(scope.import, token, out);
    else if (names)
        is_import = read_from_image(&module->metadata.tables, token, out);
    module_scope_close(&scope);
    return is_import;
}

static uint32_t count_imports(const struct module *module)
{
    return module->has_metadata ? tables_row_count(&module->metadata.tables, TABLE_IMPL_MAP) : 0;
}

bool native_imports_are_possible(const struct module *module)
{
    return has_published || count_imports(module);
}

void native_imports_of_image(const struct module *module, struct buffer *out)
{
    for (uint32_t row = 1; row <= count_imports(module); row++)
        append_row(&module->metadata.tables, token_of(TABLE_IMPL_MAP, row), out);
}

void native_imports_of_emitted_type(const struct module *module, uint32_t type, struct buffer *out)
{
    struct module_scope scope;
    if (module_scope_open_whole(&scope, module)) {
        void *enumerator = NULL;
        uint32_t method = 0, count = 0;
        while (import_enum_methods(scope.import, &enumerator, type, &method, 1, &count) == S_OK)
            (void)read_from_runtime(scope.import, method, out);
        (void)import_close_enum(scope.import, enumerator);
    }
    module_scope_close(&scope);
}

void native_imports_of_function(const struct module *module, function_id function,
                                struct buffer *out)
{
    const struct tables *tables = &module->metadata.tables;
    for (uint32_t row = 1; row <= count_imports(module); row++) {
        uint32_t import = token_of(TABLE_IMPL_MAP, row);
        uint32_t method = tables_reference(tables, import, IMPORT_METHOD_COLUMN);
        function_id id = 0;
        if (token_table(method) == TABLE_METHOD_DEF && tables_has(tables, method) &&
            clr_get_function_from_token(profiler_info(), module->runtime_id, method, &id) == S_OK &&
            id == function) {
            append_row(tables, import, out);
            return;
        }
    }
}

static void publish(uint64_t key, struct span import)
{
    lock(&imports_lock);
    struct buffer *imports = map_get(&published, key);
    if (!imports && (imports = calloc(1, sizeof *imports)) && !map_put(&published, key, imports)) {
        free(imports);
        imports = NULL;
    }
    if (imports &&
        !(imports->size && memmem(imports->data, imports->size, import.data, import.size)))
        buffer_append_span(imports, import);
    has_published = true;
    unlock(&imports_lock);
}

void native_imports_publish(const struct module *module)
{
    const struct tables *tables = &module->metadata.tables;
    struct buffer text = {0};
    for (uint32_t row = 1; row <= count_imports(module); row++) {
        uint32_t import = token_of(TABLE_IMPL_MAP, row);
        uint32_t method = tables_reference(tables, import, IMPORT_METHOD_COLUMN);
        if (token_table(method) != TABLE_METHOD_DEF ||
            (tables_cell(tables, method, COLUMN_METHOD_DEF_FLAGS) & METHOD_ACCESS_MASK) <
                METHOD_FAMILY)
            continue;
        uint64_t key = key_of(&module->metadata.scope, method);
        buffer_clear(&text);
        append_row(tables, import, &text);
        if (key && text.size && !text.failed)
            publish(key, buffer_span(&text));
    }
    buffer_free(&text);
}
