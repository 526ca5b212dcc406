#include "metadata/lookup.h"

#include "metadata/names.h"

static uint32_t find_type(const struct tables *tables, enum table_id table, const char *name_space,
                          const char *name)
{
    // Neighbouring rows usually share a namespace, so a namespace that did not match is skipped by
    // its index. Few names are then read, and few pages of the image are touched.
    uint32_t other_space = UINT32_MAX;
    for (uint32_t type = token_of(table, 1); tables_has(tables, type); type++) {
        uint32_t space = tables_cell(tables, type, COLUMN_TYPE_NAMESPACE);
        if (space == other_space)
            continue;
        if (!span_is(tables_string(tables, type, COLUMN_TYPE_NAMESPACE), name_space))
            other_space = space;
        else if (span_is(tables_string(tables, type, COLUMN_TYPE_NAME), name))
            return type;
    }
    return 0;
}

uint32_t lookup_type(const struct image *image, const char *name_space, const char *name)
{
    return find_type(&image->tables, TABLE_TYPE_DEF, name_space, name);
}

uint32_t lookup_type_reference(const struct image *image, const char *name_space, const char *name)
{
    return find_type(&image->tables, TABLE_TYPE_REF, name_space, name);
}

uint32_t lookup_next_member(const struct tables *tables, uint32_t type, enum table_id table,
                            const char *name, uint32_t after)
{
    bool is_field = table == TABLE_FIELD;
    uint32_t first =
        tables_cell(tables, type, is_field ? COLUMN_TYPE_DEF_FIELDS : COLUMN_TYPE_DEF_METHODS);
    unsigned column = is_field ? COLUMN_FIELD_NAME : COLUMN_METHOD_DEF_NAME;
    for (uint32_t member = after ? after + 1 : token_of(table, first);
         type && tables_owner(tables, member) == type; member++)
        if (span_is(tables_string(tables, member, column), name))
            return member;
    return 0;
}

uint32_t lookup_method(const struct image *image, uint32_t type, const char *name,
                       const char *signature)
{
    const struct naming naming = {.scope = &image->scope};
    struct buffer text = {0};
    uint32_t method = 0;
    while ((method = lookup_next_member(&image->tables, type, TABLE_METHOD_DEF, name, method))) {
        buffer_clear(&text);
        struct span blob = tables_blob(&image->tables, method, COLUMN_METHOD_DEF_SIGNATURE);
        if (name_signature(&naming, blob, &text) && span_starts_with(buffer_span(&text), signature))
            break;
    }
    buffer_free(&text);
    return method;
}

uint32_t lookup_field(const struct image *image, uint32_t type, const char *name,
                      const char *type_name)
{
    const struct naming naming = {.scope = &image->scope};
    uint32_t field = lookup_next_member(&image->tables, type, TABLE_FIELD, name, 0);
    struct reader blob = reader_of(tables_blob(&image->tables, field, COLUMN_FIELD_SIGNATURE));
    struct buffer text = {0};
    (void)reader_u8(&blob); // the mark of a field's signature
    bool fits = name_next_type(&naming, &blob, &text) && span_is(buffer_span(&text), type_name);
    buffer_free(&text);
    return fits ? field : 0;
}

uint32_t lookup_signature(const struct image *image, struct span blob)
{
    const struct tables *tables = &image->tables;
    for (uint32_t row = token_of(TABLE_STAND_ALONE_SIG, 1); tables_has(tables, row); row++)
        if (span_equals(tables_blob(tables, row, COLUMN_SIGNATURE), blob))
            return row;
    return 0;
}

uint32_t lookup_attribute(const struct image *image, uint32_t parent, const char *name)
{
    const struct tables *tables = &image->tables;
    uint32_t row = 0;
    while (
        (row = tables_find(tables, TABLE_CUSTOM_ATTRIBUTE, COLUMN_ATTRIBUTE_PARENT, parent, row))) {
        uint32_t constructor = tables_reference(tables, row, COLUMN_ATTRIBUTE_CONSTRUCTOR);
        uint32_t type = token_table(constructor) == TABLE_MEMBER_REF
                            ? tables_reference(tables, constructor, COLUMN_MEMBER_REF_PARENT)
                            : tables_owner(tables, constructor);
        bool is_named = token_table(type) == TABLE_TYPE_DEF || token_table(type) == TABLE_TYPE_REF;
        if (is_named && span_is(tables_string(tables, type, COLUMN_TYPE_NAME), name))
            break;
    }
    return row;
}

struct span lookup_member_name(const struct image *image, uint32_t token)
{
    const struct tables *tables = &image->tables;
    if (token_table(token) == TABLE_METHOD_SPEC)
        token = tables_reference(tables, token, COLUMN_METHOD_SPEC_METHOD);
    switch (token_table(token)) {
    case TABLE_FIELD:
        return tables_string(tables, token, COLUMN_FIELD_NAME);
    case TABLE_METHOD_DEF:
        return tables_string(tables, token, COLUMN_METHOD_DEF_NAME);
    case TABLE_MEMBER_REF:
        return tables_string(tables, token, COLUMN_MEMBER_REF_NAME);
    default:
        return (struct span){0};
    }
}

struct span lookup_parameter_name(const struct image *image, uint32_t method, uint32_t index)
{
    const struct tables *tables = &image->tables;
    uint32_t row = tables_cell(tables, method, COLUMN_METHOD_DEF_PARAMETERS);
    uint32_t end = tables_has(tables, method + 1)
                       ? tables_cell(tables, method + 1, COLUMN_METHOD_DEF_PARAMETERS)
                       : tables_row_count(tables, TABLE_PARAM) + 1;
    for (; row < end && tables_has(tables, token_of(TABLE_PARAM, row)); row++)
        if (tables_cell(tables, token_of(TABLE_PARAM, row), COLUMN_PARAM_SEQUENCE) == index + 1)
            return tables_string(tables, token_of(TABLE_PARAM, row), COLUMN_PARAM_NAME);
    return (struct span){0};
}
