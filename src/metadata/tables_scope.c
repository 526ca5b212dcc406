#include "metadata/tables_scope.h"

#include "base/utf16.h"

static const struct tables *tables_of(const struct metadata_scope *scope)
{
    return &((const struct tables_scope *)scope)->tables;
}

static uint32_t enclosing_type(const struct tables *tables, uint32_t type)
{
    if (token_table(type) == TABLE_TYPE_REF) {
        uint32_t scope = tables_reference(tables, type, COLUMN_TYPE_REF_SCOPE);
        return token_table(scope) == TABLE_TYPE_REF ? scope : 0;
    }
    uint32_t nesting = tables_find(tables, TABLE_NESTED_CLASS, COLUMN_NESTED_CLASS_NESTED, type, 0);
    return tables_reference(tables, nesting, COLUMN_NESTED_CLASS_ENCLOSING);
}

static bool read_type(const struct metadata_scope *scope, uint32_t token, struct buffer *name,
                      uint32_t *enclosing)
{
    if (token_table(token) != TABLE_TYPE_DEF && token_table(token) != TABLE_TYPE_REF)
        return false;
    const struct tables *tables = tables_of(scope);
    struct span prefix = tables_string(tables, token, COLUMN_TYPE_NAMESPACE);
    struct span text = tables_string(tables, token, COLUMN_TYPE_NAME);
    if (!prefix.data || !text.data)
        return false;
    if (prefix.size > 0) {
        buffer_append_span(name, prefix);
        buffer_append_u8(name, '.');
    }
    buffer_append_span(name, text);
    *enclosing = enclosing_type(tables, token);
    return true;
}

static bool read_member(const struct metadata_scope *scope, uint32_t token, struct buffer *name,
                        uint32_t *parent, struct span *signature)
{
    const struct tables *tables = tables_of(scope);
    struct span text = {0};
    switch (token_table(token)) {
    case TABLE_METHOD_DEF:
        text = tables_string(tables, token, COLUMN_METHOD_DEF_NAME);
        *signature = tables_blob(tables, token, COLUMN_METHOD_DEF_SIGNATURE);
        *parent = tables_owner(tables, token);
        break;
    case TABLE_FIELD:
        text = tables_string(tables, token, COLUMN_FIELD_NAME);
        *signature = tables_blob(tables, token, COLUMN_FIELD_SIGNATURE);
        *parent = tables_owner(tables, token);
        break;
    case TABLE_MEMBER_REF:
        text = tables_string(tables, token, COLUMN_MEMBER_REF_NAME);
        *signature = tables_blob(tables, token, COLUMN_MEMBER_REF_SIGNATURE);
        *parent = tables_reference(tables, token, COLUMN_MEMBER_REF_PARENT);
        break;
    default:
        return false;
    }
    buffer_append_span(name, text);
    return text.data != NULL;
}

static bool read_blob(const struct metadata_scope *scope, uint32_t token, struct span *blob,
                      uint32_t *method)
{
    const struct tables *tables = tables_of(scope);
    uint32_t generic_method = 0;
    switch (token_table(token)) {
    case TABLE_TYPE_SPEC:
    case TABLE_STAND_ALONE_SIG:
        *blob = tables_blob(tables, token, COLUMN_SIGNATURE);
        break;
    case TABLE_METHOD_SPEC:
        *blob = tables_blob(tables, token, COLUMN_METHOD_SPEC_INSTANTIATION);
        generic_method = tables_reference(tables, token, COLUMN_METHOD_SPEC_METHOD);
        break;
    default:
        return false;
    }
    if (method)
        *method = generic_method;
    return blob->data != NULL;
}

static uint32_t find_generic_parameter(const struct tables *tables, uint32_t owner, uint32_t index)
{
    uint32_t row = tables_find(tables, TABLE_GENERIC_PARAM, COLUMN_GENERIC_PARAM_OWNER, owner, 0);
    if (row == 0 || index > UINT16_MAX)
        return 0;
    // Compilers write an owner's parameters together and in order.
    uint32_t expected = token_of(TABLE_GENERIC_PARAM, token_row(row + index));
    if (tables_reference(tables, expected, COLUMN_GENERIC_PARAM_OWNER) == owner &&
        tables_cell(tables, expected, COLUMN_GENERIC_PARAM_NUMBER) == index)
        return expected;
    while (row && tables_cell(tables, row, COLUMN_GENERIC_PARAM_NUMBER) != index)
        row = tables_find(tables, TABLE_GENERIC_PARAM, COLUMN_GENERIC_PARAM_OWNER, owner, row);
    return row;
}

static bool read_generic_parameter(const struct metadata_scope *scope, uint32_t owner,
                                   uint32_t index, struct buffer *name)
{
    const struct tables *tables = tables_of(scope);
    uint32_t parameter = find_generic_parameter(tables, owner, index);
    struct span text = tables_string(tables, parameter, COLUMN_GENERIC_PARAM_NAME);
    buffer_append_span(name, text);
    return text.data != NULL;
}

static bool read_literal(const struct metadata_scope *scope, uint32_t token, struct buffer *text)
{
    struct span units = tables_user_string(tables_of(scope), token);
    if (!units.data)
        return false;
    utf16_to_utf8(text, units.data, units.size / 2);
    return true;
}

static bool read_origin(const struct metadata_scope *scope, uint32_t type, struct buffer *assembly,
                        uint32_t *base)
{
    const struct tables *tables = tables_of(scope);
    bool is_defined = token_table(type) == TABLE_TYPE_DEF;
    uint32_t home = is_defined ? 0 : tables_reference(tables, type, COLUMN_TYPE_REF_SCOPE);
    if (token_table(home) == TABLE_ASSEMBLY_REF)
        buffer_append_span(assembly, tables_string(tables, home, COLUMN_ASSEMBLY_REF_NAME));
    *base = is_defined ? tables_reference(tables, type, COLUMN_TYPE_DEF_BASE) : 0;
    return tables_has(tables, type);
}

const struct metadata_scope_calls TABLES_SCOPE_CALLS = {
    .type = read_type,
    .member = read_member,
    .blob = read_blob,
    .generic_parameter = read_generic_parameter,
    .literal = read_literal,
    .origin = read_origin,
};
