#include "metadata/describing.h"

#include "metadata/keywords.h"
#include "metadata/token.h"

enum {
    // A type can double in size with each level of nesting.
    MOST_BYTES = 256 * 1024,
    MOST_ENCLOSING = 16
};

bool describing_enter(struct describing *describing)
{
    describing->is_spoiled |= describing->depth == DESCRIPTION_DEEPEST || describing->out->failed ||
                              describing->out->size > MOST_BYTES;
    describing->depth += !describing->is_spoiled;
    return !describing->is_spoiled;
}

unsigned described_tag_of_definition(const struct metadata_scope *scope, uint32_t type_def)
{
    uint8_t storage[64];
    struct buffer name = buffer_in(storage, sizeof storage);
    uint32_t base = 0, enclosing = 0;
    unsigned tag =
        scope->calls->origin(scope, type_def, &name, &base) ? ELEMENT_CLASS : DESCRIBED_NAMED;
    if (token_row(base) && scope->calls->type(scope, base, &name, &enclosing)) {
        if (span_is(buffer_span(&name), "System.Enum"))
            tag = DESCRIBED_ENUM;
        else if (span_is(buffer_span(&name), "System.ValueType"))
            tag = DESCRIBED_STRUCT;
    }
    // Enum itself is a class.
    buffer_clear(&name);
    if (tag == DESCRIBED_STRUCT && scope->calls->type(scope, type_def, &name, &enclosing) &&
        span_is(buffer_span(&name), "System.Enum"))
        tag = ELEMENT_CLASS;
    buffer_free(&name);
    return tag;
}

// Returns the outermost of the types, or 0.
static uint32_t read_path(const struct metadata_scope *scope, uint32_t token, struct buffer *path)
{
    uint32_t types[MOST_ENCLOSING];
    size_t count = 0;
    for (; token_row(token); count++) {
        if (count == MOST_ENCLOSING)
            return 0;
        types[count] = token;
        buffer_clear(path);
        if (!scope->calls->type(scope, types[count], path, &token))
            return 0;
    }
    for (size_t i = count; i > 1; i--) {
        buffer_append_u8(path, 0);
        (void)scope->calls->type(scope, types[i - 2], path, &token);
    }
    return count ? types[count - 1] : 0;
}

static bool is_core(struct span assembly)
{
    return span_is(assembly, "System.Private.CoreLib") || span_is(assembly, "System.Runtime") ||
           span_is(assembly, "netstandard") || span_is(assembly, "mscorlib");
}

// `tag` is what the signature says of the type.
static bool describe_named(struct describing *describing, uint32_t token, unsigned tag)
{
    const struct metadata_scope *scope = describing->scope;
    uint8_t storage[2][96];
    struct buffer path = buffer_in(storage[0], sizeof storage[0]);
    struct buffer home = buffer_in(storage[1], sizeof storage[1]);
    uint32_t outermost = scope ? read_path(scope, token, &path) : 0;
    describing->is_spoiled |= !outermost ||
                              !scope->calls->origin(scope, outermost, &home, &(uint32_t){0}) ||
                              path.failed || home.failed;
    struct span assembly = home.size ? buffer_span(&home) : describing->assembly;
    bool is_type = described_tag_is_named(tag) && !describing->is_spoiled;
    enum element_type element =
        is_type && is_core(assembly) ? element_of_type(buffer_span(&path)) : 0;
    if (is_type && !element && tag != ELEMENT_CLASS) {
        unsigned found = token_table(token) == TABLE_TYPE_DEF
                             ? described_tag_of_definition(scope, token)
                         : describing->find_tag ? describing->find_tag(assembly, buffer_span(&path))
                                                : DESCRIBED_NAMED;
        tag = found == DESCRIBED_NAMED ? tag : found;
    }
    if (is_type && span_is(assembly, CLOSURE_ASSEMBLY) && span_is(buffer_span(&path), CLOSURE_PATH))
        tag = DESCRIBED_CLOSURE;
    buffer_append_u8(describing->out, (uint8_t)(element ? element : tag));
    if (!element && tag != DESCRIBED_CLOSURE) {
        buffer_append_counted(describing->out, assembly);
        buffer_append_counted(describing->out, buffer_span(&path));
    }
    buffer_free(&path);
    buffer_free(&home);
    return !element;
}

bool describe_definition(struct describing *describing, uint32_t token)
{
    return describe_named(describing, token, DESCRIBED_NAMED);
}

static void copy_type(struct describing *describing, struct reader *in);

// NOLINTBEGIN(misc-no-recursion): bounded by DESCRIPTION_DEEPEST

static void copy_types(struct describing *describing, struct reader *in, uint64_t count)
{
    while (count-- && !describing->is_spoiled)
        copy_type(describing, in);
}

static void copy_method(struct describing *describing, struct reader *in)
{
    size_t start = in->offset;
    struct method_signature method;
    if (!signature_read_counts(in, &method)) {
        describing->is_spoiled = true;
        return;
    }
    buffer_append(describing->out, in->data + start, in->offset - start);
    copy_types(describing, in, method.parameter_count + UINT64_C(1));
}

static void copy_function_pointer(struct describing *describing, struct reader *in)
{
    struct buffer *out = describing->out;
    struct buffer signature = {0};
    describing->out = &signature;
    copy_method(describing, in);
    describing->out = out;
    buffer_append_u8(out, ELEMENT_FNPTR);
    buffer_append_counted(out, buffer_span(&signature));
    describing->is_spoiled |= signature.failed;
    buffer_free(&signature);
}

static void copy_instantiation(struct describing *describing, struct reader *in)
{
    unsigned tag = reader_u8(in);
    if (tag == ELEMENT_INTERNAL)
        describing->describe_handle(describing, signature_read_handle(in), true);
    else if ((tag != ELEMENT_CLASS && tag != ELEMENT_VALUETYPE) ||
             !describe_named(describing, signature_read_token(in), tag))
        describing->is_spoiled = true;
    uint32_t count = signature_read_unsigned(in);
    buffer_append_varint(describing->out, count);
    copy_types(describing, in, count);
}

// The rank comes after the element's type in a signature, and before it in a description.
static void copy_array(struct describing *describing, struct reader *in)
{
    struct reader ahead = *in;
    (void)signature_skip_type(&ahead);
    buffer_append_u8(describing->out, ELEMENT_ARRAY);
    buffer_append_varint(describing->out, signature_read_array_shape(&ahead));
    copy_type(describing, in);
    *in = ahead;
}

static void copy_type(struct describing *describing, struct reader *in)
{
    if (!describing_enter(describing))
        return;
    struct buffer *out = describing->out;
    unsigned tag = reader_u8(in);
    switch (tag) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUETYPE:
        if (describe_named(describing, signature_read_token(in), tag))
            buffer_append_varint(out, 0);
        break;
    case ELEMENT_CMOD_REQD:
    case ELEMENT_CMOD_OPT:
        (void)describe_named(describing, signature_read_token(in), tag);
        copy_type(describing, in);
        break;
    case ELEMENT_CMOD_INTERNAL:
        (void)reader_u8(in);
        (void)signature_read_handle(in);
        copy_type(describing, in);
        break;
    case ELEMENT_PTR:
    case ELEMENT_BYREF:
    case ELEMENT_SZARRAY:
    case ELEMENT_PINNED:
    case ELEMENT_SENTINEL:
        buffer_append_u8(out, (uint8_t)tag);
        copy_type(describing, in);
        break;
    case ELEMENT_VAR:
    case ELEMENT_MVAR:
        buffer_append_u8(out, (uint8_t)tag);
        buffer_append_varint(out, signature_read_unsigned(in));
        break;
    case ELEMENT_ARRAY:
        copy_array(describing, in);
        break;
    case ELEMENT_GENERICINST:
        copy_instantiation(describing, in);
        break;
    case ELEMENT_FNPTR:
        copy_function_pointer(describing, in);
        break;
    case ELEMENT_INTERNAL:
        describing->describe_handle(describing, signature_read_handle(in), false);
        break;
    default:
        buffer_append_u8(out, (uint8_t)tag);
        describing->is_spoiled |= !full_name_of_element(tag);
    }
    describing->is_spoiled |= in->failed;
    describing->depth--;
}

// NOLINTEND(misc-no-recursion)

void describe_type_token(struct describing *describing, uint32_t token)
{
    const struct metadata_scope *scope = describing->scope;
    struct span blob = {0};
    if (token_table(token) != TABLE_TYPE_SPEC) {
        if (describe_definition(describing, token))
            buffer_append_varint(describing->out, 0);
        return;
    }
    (void)scope->calls->blob(scope, token, &blob, &(uint32_t){0});
    struct reader in = reader_of(blob);
    copy_type(describing, &in);
}

void describe_signature(struct describing *describing, struct span blob)
{
    struct reader in = reader_of(blob);
    if (!blob.size || blob.data[0] != SIGNATURE_FIELD) {
        copy_method(describing, &in);
        return;
    }
    buffer_append_u8(describing->out, reader_u8(&in));
    copy_type(describing, &in);
}

void describe_type_list(struct describing *describing, struct span blob)
{
    struct reader in = reader_of(blob);
    (void)reader_u8(&in);
    copy_types(describing, &in, signature_read_unsigned(&in));
}
