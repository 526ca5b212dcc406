#include "export/dll_references.h"

#include "metadata/keywords.h"

enum {
    MOST_GENERICS = 512,
    SIGNATURE_IS_GENERIC = 0x10,
};

// Whose generic parameters a type means.
enum context {
    OF_EXPORTED_METHOD,
    OF_MEMBER
};

uint32_t dll_reference_named(struct dll_references *references, struct span assembly,
                             struct span path)
{
    struct builder *builder = references->builder;
    // A decompiler tells the framework from this version.
    uint16_t major = span_is(assembly, DLL_CORE_LIBRARY) ? references->runtime_major : 0;
    uint32_t scope = builder_share(
        builder, TABLE_ASSEMBLY_REF,
        (struct builder_row){
            .cells = {major, [COLUMN_ASSEMBLY_REF_NAME] = builder_string(
                                 builder, assembly.size ? assembly : span_of("Unknown"))}});
    do {
        struct span name = span_take_until(&path, 0);
        const uint8_t *dot = name.size && token_table(scope) == TABLE_ASSEMBLY_REF
                                 ? memrchr(name.data, '.', name.size)
                                 : NULL;
        struct span space = {name.data, dot ? (size_t)(dot - name.data) : 0};
        if (dot)
            name = (struct span){dot + 1, name.size - space.size - 1};
        scope = builder_share(builder, TABLE_TYPE_REF,
                              (struct builder_row){{scope, builder_string(builder, name),
                                                    builder_string(builder, space)}});
    } while (path.size);
    return scope;
}

static void append_token(uint32_t type, struct buffer *out)
{
    signature_append_unsigned(out, schema_encode(TABLE_TYPE_DEF, COLUMN_TYPE_DEF_EXTENDS, type));
}

static void append_parameter(struct dll_references *references, const struct described_type *type,
                             enum context context, struct buffer *out)
{
    uint32_t index = (uint32_t)type->number;
    if (context == OF_EXPORTED_METHOD) {
        index += type->tag == ELEMENT_VAR ? references->own_generics : 0;
        references->is_malformed |= index >= MOST_GENERICS;
        if (index >= references->generics && index < MOST_GENERICS)
            references->generics = index + 1;
    }
    buffer_append_u8(out, context == OF_MEMBER ? (uint8_t)type->tag : ELEMENT_MVAR);
    signature_append_unsigned(out, index);
}

static void append_type(struct dll_references *references, struct reader *in, enum context context,
                        struct buffer *out);

// NOLINTBEGIN(misc-no-recursion): bounded by DESCRIPTION_DEEPEST

static void append_types(struct dll_references *references, struct reader *in, uint64_t count,
                         enum context context, struct buffer *out)
{
    while (count-- && !references->is_malformed)
        append_type(references, in, context, out);
}

static void append_signature(struct dll_references *references, struct span signature,
                             enum context context, struct buffer *out)
{
    struct reader in = reader_of(signature);
    struct method_signature method = {0};
    if (signature.size && signature.data[0] == SIGNATURE_FIELD)
        (void)reader_u8(&in);
    else
        references->is_malformed |= !described_method_read(&in, &method);
    buffer_append(out, signature.data, in.offset);
    append_types(references, &in, method.parameter_count + UINT64_C(1), context, out);
}

static void append_type(struct dll_references *references, struct reader *in, enum context context,
                        struct buffer *out)
{
    struct described_type type;
    references->is_malformed |=
        !described_type_read(in, &type) || references->depth > DESCRIPTION_DEEPEST;
    if (references->is_malformed)
        return;
    references->depth++;
    if (type.tag == DESCRIBED_UNKNOWN)
        type = (struct described_type){.tag = ELEMENT_CLASS, .path = span_of("UnknownType")};
    bool is_named = described_tag_is_named(type.tag);
    if (is_named && type.parts)
        buffer_append_u8(out, ELEMENT_GENERICINST);
    if (is_named)
        buffer_append_u8(out, type.tag == ELEMENT_CLASS || type.tag == DESCRIBED_NAMED
                                  ? ELEMENT_CLASS
                                  : ELEMENT_VALUETYPE);
    else if (type.tag == ELEMENT_VAR || type.tag == ELEMENT_MVAR)
        append_parameter(references, &type, context, out);
    else
        buffer_append_u8(out, (uint8_t)type.tag);
    if (is_named || type.tag == ELEMENT_CMOD_REQD || type.tag == ELEMENT_CMOD_OPT)
        append_token(dll_reference_named(references, type.assembly, type.path), out);
    if (is_named && type.parts)
        signature_append_unsigned(out, (uint32_t)type.parts);
    if (type.tag == ELEMENT_FNPTR)
        append_signature(references, type.signature, context, out);
    append_types(references, in, type.parts, context, out);
    if (type.tag == ELEMENT_ARRAY) {
        signature_append_unsigned(out, (uint32_t)type.number);
        buffer_append(out, "\0", 2); // no sizes, and no lower bounds
    }
    references->depth--;
}

// NOLINTEND(misc-no-recursion)

// Takes the bytes over.
static uint32_t finish_blob(struct dll_references *references, struct buffer *bytes)
{
    references->builder->failed |= bytes->failed;
    uint32_t blob = builder_blob(references->builder, buffer_span(bytes));
    buffer_free(bytes);
    return blob;
}

static uint32_t reference_type(struct dll_references *references, struct span described)
{
    struct reader in = reader_of(described);
    struct described_type type;
    if (described_type_read(&in, &type) && described_tag_is_named(type.tag) && !type.parts)
        return dll_reference_named(references, type.assembly, type.path);
    const char *name = in.failed ? NULL : full_name_of_element(type.tag);
    if (name)
        return dll_reference_named(references, span_of(DLL_CORE_LIBRARY), span_of(name));
    struct buffer bytes = {0};
    in = reader_of(described);
    append_type(references, &in, OF_EXPORTED_METHOD, &bytes);
    return builder_share(references->builder, TABLE_TYPE_SPEC,
                         (struct builder_row){{finish_blob(references, &bytes)}});
}

static uint32_t list_blob(struct dll_references *references, enum signature_kind kind,
                          struct span types)
{
    uint32_t count = 0;
    for (struct reader each = reader_of(types); described_type_take(&each).size;)
        count++;
    struct buffer bytes = {0};
    struct reader in = reader_of(types);
    buffer_append_u8(&bytes, (uint8_t)kind);
    signature_append_unsigned(&bytes, count);
    append_types(references, &in, count, OF_EXPORTED_METHOD, &bytes);
    return finish_blob(references, &bytes);
}

static uint32_t signature_blob(struct dll_references *references, struct span signature,
                               enum context context)
{
    struct buffer bytes = {0};
    append_signature(references, signature, context, &bytes);
    return finish_blob(references, &bytes);
}

static uint32_t reference_member(struct dll_references *references,
                                 const struct description *member, struct span name)
{
    struct builder *builder = references->builder;
    uint32_t parent = member->type.size ? reference_type(references, member->type)
                                        : dll_reference_named(references, span_of("DynamicMethods"),
                                                              span_of("DynamicMethods"));
    uint32_t token =
        builder_share(builder, TABLE_MEMBER_REF,
                      (struct builder_row){
                          {parent, builder_string(builder, member->name.size ? member->name : name),
                           signature_blob(references, member->signature, OF_MEMBER)}});
    if (!member->arguments.size)
        return token;
    return builder_share(builder, TABLE_METHOD_SPEC,
                         (struct builder_row){{token, list_blob(references, SIGNATURE_INSTANTIATION,
                                                                member->arguments)}});
}

uint32_t dll_reference_token(struct dll_references *references,
                             const struct description *description, struct span name)
{
    uint32_t token = 0;
    if (!description->signature.size)
        token = reference_type(references, description->type);
    else if (description->type.size || name.size)
        token = reference_member(references, description, name);
    else
        token = builder_share(references->builder, TABLE_STAND_ALONE_SIG,
                              (struct builder_row){{signature_blob(
                                  references, description->signature, OF_EXPORTED_METHOD)}});
    return references->is_malformed ? 0 : token;
}

uint32_t dll_reference_locals(struct dll_references *references, const struct description *own)
{
    return own->arguments.size
               ? builder_share(references->builder, TABLE_STAND_ALONE_SIG,
                               (struct builder_row){
                                   {list_blob(references, SIGNATURE_LOCALS, own->arguments)}})
               : 0;
}

uint32_t dll_reference_own_signature(struct dll_references *references,
                                     const struct description *own)
{
    struct reader in = reader_of(own->signature);
    struct method_signature method = {0};
    references->is_malformed |= !described_method_read(&in, &method);
    bool adds_this = method.has_this && !method.explicit_this;
    struct buffer types = {0}, bytes = {0};
    append_type(references, &in, OF_EXPORTED_METHOD, &types);
    if (adds_this) {
        struct reader self = reader_of(own->type);
        if (own->type.size && own->type.data[0] == DESCRIBED_STRUCT)
            buffer_append_u8(&types, ELEMENT_BYREF);
        append_type(references, &self, OF_EXPORTED_METHOD, &types);
    }
    append_types(references, &in, method.parameter_count, OF_EXPORTED_METHOD, &types);

    buffer_append_u8(&bytes, references->generics ? SIGNATURE_IS_GENERIC : SIGNATURE_MANAGED);
    if (references->generics)
        signature_append_unsigned(&bytes, references->generics);
    signature_append_unsigned(&bytes, method.parameter_count + adds_this);
    buffer_append_span(&bytes, buffer_span(&types));
    bytes.failed |= types.failed;
    buffer_free(&types);
    return finish_blob(references, &bytes);
}
