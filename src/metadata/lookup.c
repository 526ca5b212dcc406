#include "metadata/lookup.h"

#include "metadata/names.h"

uint32_t lookup_type(const struct image *image, const char *name_space, const char *name)
{
    const struct tables *tables = &image->tables;
    for (uint32_t type = token_of(TABLE_TYPE_DEF, 1); tables_has(tables, type); type++)
        if (span_is(tables_string(tables, type, COLUMN_TYPE_NAME), name) &&
            span_is(tables_string(tables, type, COLUMN_TYPE_NAMESPACE), name_space))
            return type;
    return 0;
}

// The type's first member after `after` (0 to begin) that has the name.
static uint32_t next_member(const struct tables *tables, uint32_t type, enum table_id table,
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
    while ((method = next_member(&image->tables, type, TABLE_METHOD_DEF, name, method))) {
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
    uint32_t field = next_member(&image->tables, type, TABLE_FIELD, name, 0);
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
