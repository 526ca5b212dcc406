#include "metadata/references.h"

#include "metadata/keywords.h"
#include "metadata/signature.h"

enum {
    DEEPEST_NESTING = 32
};

struct copying {
    struct builder *builder;
    const struct image *image;
    struct reader in;
    struct buffer *out;
};

static uint32_t copy_string(struct builder *builder, const struct image *image, uint32_t token,
                            unsigned column)
{
    return builder_string(builder, tables_string(&image->tables, token, column));
}

static uint32_t reference_assembly(struct builder *builder, struct span name)
{
    struct builder_row row = {.cells[COLUMN_ASSEMBLY_REF_NAME] = builder_string(builder, name)};
    return name.size ? builder_share(builder, TABLE_ASSEMBLY_REF, row) : 0;
}

// The type that encloses it, or its scope if it is a TypeRef, or else 0.
static uint32_t outside_of(const struct tables *tables, uint32_t type)
{
    if (token_table(type) == TABLE_TYPE_REF)
        return tables_reference(tables, type, COLUMN_TYPE_REF_SCOPE);
    uint32_t nesting = tables_find(tables, TABLE_NESTED_CLASS, COLUMN_NESTED_CLASS_NESTED, type, 0);
    return tables_reference(tables, nesting, COLUMN_NESTED_CLASS_ENCLOSING);
}

static bool is_named_type(const struct tables *tables, uint32_t token)
{
    return (token_table(token) == TABLE_TYPE_DEF || token_table(token) == TABLE_TYPE_REF) &&
           tables_has(tables, token);
}

uint32_t reference_type(struct builder *builder, const struct image *image, uint32_t type)
{
    const struct tables *tables = &image->tables;
    uint32_t nesting[DEEPEST_NESTING];
    size_t depth = 0;
    for (; is_named_type(tables, type); type = outside_of(tables, type)) {
        if (depth == DEEPEST_NESTING)
            return 0;
        nesting[depth++] = type;
    }
    struct span assembly = token_table(type) == TABLE_ASSEMBLY_REF
                               ? tables_string(tables, type, COLUMN_ASSEMBLY_REF_NAME)
                               : image_assembly_name(image);
    uint32_t scope = depth ? reference_assembly(builder, assembly) : 0;
    while (scope && depth--)
        scope = builder_share(
            builder, TABLE_TYPE_REF,
            (struct builder_row){
                {scope, copy_string(builder, image, nesting[depth], COLUMN_TYPE_NAME),
                 copy_string(builder, image, nesting[depth], COLUMN_TYPE_NAMESPACE)}});
    return scope;
}

static bool append_token(uint32_t type, struct buffer *signature)
{
    signature_append_unsigned(signature,
                              schema_encode(TABLE_TYPE_DEF, COLUMN_TYPE_DEF_EXTENDS, type));
    return type != 0;
}

// Such as "Int32" for System.Int32, and empty outside that namespace.
static struct span name_in_system(const struct tables *tables, uint32_t type)
{
    return is_named_type(tables, type) &&
                   span_is(tables_string(tables, type, COLUMN_TYPE_NAMESPACE), "System")
               ? tables_string(tables, type, COLUMN_TYPE_NAME)
               : (struct span){0};
}

bool reference_append_type(struct builder *builder, const struct image *image, uint32_t type,
                           struct buffer *signature)
{
    const struct tables *tables = &image->tables;
    bool is_core = !tables_row_count(tables, TABLE_ASSEMBLY_REF);
    struct span name = is_core ? name_in_system(tables, type) : (struct span){0};
    for (enum element_type element = 0; name.size && element <= ELEMENT_OBJECT; element++) {
        const char *full_name = full_name_of_element(element);
        if (full_name && span_is(name, full_name + strlen("System."))) {
            buffer_append_u8(signature, (uint8_t)element);
            return true;
        }
    }
    struct span base =
        name_in_system(tables, tables_reference(tables, type, COLUMN_TYPE_DEF_EXTENDS));
    bool is_value = span_is(base, "Enum") || (span_is(base, "ValueType") && !span_is(name, "Enum"));
    buffer_append_u8(signature, is_value ? ELEMENT_VALUETYPE : ELEMENT_CLASS);
    return append_token(reference_type(builder, image, type), signature);
}

static uint32_t copy_number(struct copying *copying)
{
    uint32_t number = signature_read_unsigned(&copying->in);
    signature_append_unsigned(copying->out, number);
    return number;
}

static void copy_since(const struct copying *copying, size_t offset)
{
    buffer_append(copying->out, copying->in.data + offset, copying->in.offset - offset);
}

static bool copy_token(struct copying *copying)
{
    uint32_t type = signature_read_token(&copying->in);
    return append_token(reference_type(copying->builder, copying->image, type), copying->out);
}

static bool copy_type(struct copying *copying, unsigned depth);

// NOLINTBEGIN(misc-no-recursion): bounded by SIGNATURE_MAX_NESTING

static bool copy_types(struct copying *copying, uint64_t count, unsigned depth)
{
    while (count--)
        if (!copy_type(copying, depth))
            return false;
    return true;
}

static bool copy_method(struct copying *copying, unsigned depth)
{
    size_t offset = copying->in.offset;
    struct method_signature method;
    if (!signature_read_method(&copying->in, &method))
        return false;
    copy_since(copying, offset);
    return copy_types(copying, method.parameter_count + UINT64_C(1), depth);
}

static bool copy_shape(struct copying *copying)
{
    size_t offset = copying->in.offset;
    (void)signature_read_array_shape(&copying->in);
    copy_since(copying, offset);
    return !copying->in.failed;
}

static bool copy_type(struct copying *copying, unsigned depth)
{
    enum element_type element = reader_u8(&copying->in);
    if (copying->in.failed || ++depth > SIGNATURE_MAX_NESTING)
        return false;
    buffer_append_u8(copying->out, (uint8_t)element);
    switch (element) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUETYPE:
        return copy_token(copying);
    case ELEMENT_CMOD_REQD:
    case ELEMENT_CMOD_OPT:
        return copy_token(copying) && copy_type(copying, depth);
    case ELEMENT_PTR:
    case ELEMENT_BYREF:
    case ELEMENT_SZARRAY:
        return copy_type(copying, depth);
    case ELEMENT_VAR:
    case ELEMENT_MVAR:
        (void)copy_number(copying);
        return !copying->in.failed;
    case ELEMENT_ARRAY:
        return copy_type(copying, depth) && copy_shape(copying);
    case ELEMENT_GENERICINST:
        return copy_type(copying, depth) && copy_types(copying, copy_number(copying), depth);
    case ELEMENT_FNPTR:
        return copy_method(copying, depth);
    default:
        return full_name_of_element(element) != NULL;
    }
}

// NOLINTEND(misc-no-recursion)

uint32_t reference_method(struct builder *builder, const struct image *image, uint32_t method,
                          uint32_t parent)
{
    struct buffer signature = {0};
    struct copying copying = {
        builder, image, reader_of(tables_blob(&image->tables, method, COLUMN_METHOD_DEF_SIGNATURE)),
        &signature};
    uint32_t reference = 0;
    if (parent && copy_method(&copying, 0))
        reference =
            builder_share(builder, TABLE_MEMBER_REF,
                          (struct builder_row){
                              {parent, copy_string(builder, image, method, COLUMN_METHOD_DEF_NAME),
                               builder_blob(builder, buffer_span(&signature))}});
    builder->failed |= signature.failed;
    buffer_free(&signature);
    return reference;
}
