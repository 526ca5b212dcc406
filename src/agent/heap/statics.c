#include "agent/heap/statics.h"

#include "agent/core/profiler.h"
#include "agent/runtime/inventory.h"
#include "metadata/flags.h"
#include "metadata/framework.h"
#include "metadata/names.h"
#include "metadata/signature.h"

struct rows {
    uint32_t first, end; // tokens
};

// The fields or the methods of a type.
static struct rows members_of(const struct tables *tables, uint32_t type, unsigned column,
                              enum table_id table)
{
    uint32_t past_all = tables_row_count(tables, table) + 1;
    uint32_t end = tables_has(tables, type + 1) ? tables_cell(tables, type + 1, column) : past_all;
    return (struct rows){token_of(table, tables_cell(tables, type, column)),
                         token_of(table, end < past_all ? end : past_all)};
}

static bool is_static_reference(const struct tables *tables, uint32_t field)
{
    if ((tables_cell(tables, field, COLUMN_FIELD_FLAGS) & (FIELD_STATIC | FIELD_LITERAL)) !=
        FIELD_STATIC)
        return false;
    struct reader signature = reader_of(tables_blob(tables, field, COLUMN_FIELD_SIGNATURE));
    (void)reader_u8(&signature);
    uint8_t element = reader_u8(&signature);
    for (; element == ELEMENT_CMOD_REQD || element == ELEMENT_CMOD_OPT;
         element = reader_u8(&signature))
        (void)signature_read_unsigned(&signature);
    if (element == ELEMENT_GENERICINST)
        element = reader_u8(&signature);
    return element == ELEMENT_CLASS || element == ELEMENT_OBJECT || element == ELEMENT_SZARRAY ||
           element == ELEMENT_ARRAY;
}

// Loading a type could make the program load assemblies, unless it has nothing but such fields.
static bool is_harmless_to_load(const struct tables *tables, uint32_t type, struct rows fields)
{
    enum {
        STATIC_CLASS = TYPE_ABSTRACT | TYPE_SEALED
    };
    bool is_harmless =
        (tables_cell(tables, type, COLUMN_TYPE_DEF_FLAGS) & STATIC_CLASS) == STATIC_CLASS;
    for (uint32_t field = fields.first; is_harmless && field < fields.end; field++)
        is_harmless = is_static_reference(tables, field) ||
                      tables_blob(tables, field, COLUMN_FIELD_SIGNATURE).size == 2;
    return is_harmless;
}

// 0 if it is not loaded. The runtime finds a method without loading anything, and that tells its
// type.
static class_id find_class(const struct module *module, uint32_t type, struct rows fields)
{
    const struct tables *tables = &module->metadata.tables;
    struct rows methods = members_of(tables, type, COLUMN_TYPE_DEF_METHODS, TABLE_METHOD_DEF);
    class_id class = 0;
    function_id function = 0;
    if (tables_find(tables, TABLE_GENERIC_PARAM, COLUMN_GENERIC_PARAM_OWNER, type, 0))
        return 0;
    if (methods.first < methods.end) {
        if (clr_get_function_from_token(profiler_info(), module->runtime_id, methods.first,
                                        &function) == S_OK &&
            function)
            (void)clr_get_function_info(profiler_info(), function, &class, NULL, NULL);
    } else if (!assembly_is_of_framework(module_assembly_name(module)) &&
               is_harmless_to_load(tables, type, fields)) {
        (void)clr_get_class_from_token_and_type_args(profiler_info(), module->runtime_id, type, 0,
                                                     NULL, &class);
    }
    return class;
}

static void send_type(const struct module *module, uint32_t type, uintptr_t domain,
                      struct outlet *outlet)
{
    const struct tables *tables = &module->metadata.tables;
    struct rows fields = members_of(tables, type, COLUMN_TYPE_DEF_FIELDS, TABLE_FIELD);
    struct buffer name = {0};
    class_id class = 0;
    for (uint32_t field = fields.first; field < fields.end; field++) {
        if (!is_static_reference(tables, field))
            continue;
        if (!class && !(class = find_class(module, type, fields)))
            break;
        uintptr_t address = 0;
        if (clr_get_app_domain_static_address(profiler_info(), class, field, domain, &address) !=
            S_OK)
            continue;
        buffer_clear(&name);
        (void)name_field(&(struct naming){.scope = &module->metadata.scope}, field, &name);
        outlet_number(outlet, WALK_STATIC);
        outlet_number(outlet, address);
        outlet_text(outlet, buffer_span(&name));
    }
    buffer_free(&name);
}

static bool send_module(void *context, struct module *module)
{
    struct outlet *outlet = context;
    assembly_id assembly = 0;
    uintptr_t domain = 0;
    if (!module->has_metadata || module->flags & IMAGE_COLLECTIBLE ||
        clr_get_module_info2(profiler_info(), module->runtime_id, NULL, 0, NULL, NULL, &assembly,
                             NULL) < 0 ||
        clr_get_assembly_info(profiler_info(), assembly, 0, NULL, NULL, &domain, NULL) < 0)
        return true;
    for (uint32_t type = token_of(TABLE_TYPE_DEF, 1);
         tables_has(&module->metadata.tables, type) && !outlet->is_broken &&
         !profiler_is_shutting_down();
         type++)
        send_type(module, type, domain, outlet);
    return true;
}

void statics_send(struct outlet *outlet)
{
    (void)inventory_modules(send_module, outlet);
}
