#include "metadata/callee.h"

#include "base/hash.h"
#include "metadata/lookup.h"
#include "metadata/signature.h"

uint32_t type_without_arguments(const struct tables *tables, uint32_t type)
{
    if (token_table(type) == TABLE_TYPE_SPEC) {
        struct reader blob = reader_of(tables_blob(tables, type, COLUMN_SIGNATURE));
        if (signature_read_element(&blob) != ELEMENT_GENERICINST)
            return 0;
        (void)signature_read_element(&blob);
        type = signature_read_token(&blob);
    }
    return token_table(type) == TABLE_TYPE_DEF || token_table(type) == TABLE_TYPE_REF ? type : 0;
}

struct span type_reference_assembly(const struct tables *tables, uint32_t type)
{
    for (int depth = 0; token_table(type) == TABLE_TYPE_REF && depth < SIGNATURE_MAX_NESTING;
         depth++)
        type = tables_reference(tables, type, COLUMN_TYPE_REF_SCOPE);
    return token_table(type) == TABLE_ASSEMBLY_REF
               ? tables_string(tables, type, COLUMN_ASSEMBLY_REF_NAME)
               : (struct span){0};
}

bool callee_describe(const struct image *image, uint32_t token, struct callee *callee)
{
    const struct tables *tables = &image->tables;
    if (token_table(token) == TABLE_METHOD_SPEC)
        token = tables_reference(tables, token, COLUMN_METHOD_SPEC_METHOD);
    bool is_definition = token_table(token) == TABLE_METHOD_DEF;
    if (!is_definition && token_table(token) != TABLE_MEMBER_REF)
        return false;
    struct reader blob = reader_of(tables_blob(
        tables, token, is_definition ? COLUMN_METHOD_DEF_SIGNATURE : COLUMN_MEMBER_REF_SIGNATURE));
    struct method_signature signature;
    uint32_t type = type_without_arguments(
        tables, is_definition ? tables_owner(tables, token)
                              : tables_reference(tables, token, COLUMN_MEMBER_REF_PARENT));
    if (!type || !signature_read_method(&blob, &signature))
        return false;
    *callee = (struct callee){lookup_member_name(image, token), signature.parameter_count, type,
                              tables_string(tables, type, COLUMN_TYPE_NAME)};
    return true;
}

uint64_t callee_virtual_key(const struct callee *callee)
{
    // An explicit implementation has its interface's name before its own.
    struct span name = callee->name;
    size_t start = name.size;
    while (start && name.data[start - 1] != '.')
        start--;
    if (start)
        name = (struct span){name.data + start, name.size - start};
    return hash_key(name, callee->parameters);
}

uint64_t callee_key(const struct callee *callee)
{
    return hash_pair(hash_key(callee->name, callee->parameters), hash_key(callee->type_name, 0));
}
