#include "metadata/signature.h"

#include "metadata/token.h"

enum {
    KIND_MASK = 0x0F,
    GENERIC = 0x10,
    HAS_THIS = 0x20,
    EXPLICIT_THIS = 0x40,
};

uint32_t signature_read_unsigned(struct reader *reader)
{
    uint32_t first = reader_u8(reader);
    if (first < 0x80)
        return first;
    if (first >= 0xE0)
        reader->failed = true;
    uint32_t value = first & 0x3F;
    for (unsigned left = first < 0xC0 ? 1 : 3; left > 0; left--)
        value = value << 8 | reader_u8(reader);
    return reader->failed ? 0 : value;
}

int32_t signature_read_signed(struct reader *reader)
{
    size_t start = reader->offset;
    uint32_t rotated = signature_read_unsigned(reader);
    int32_t value = (int32_t)(rotated >> 1);
    if (!(rotated & 1))
        return value;
    // The sign is in the lowest bit, and its weight depends on the encoded length.
    switch (reader->offset - start) {
    case 1:
        return value - (1 << 6);
    case 2:
        return value - (1 << 13);
    default:
        return value - (1 << 28);
    }
}

uint32_t signature_read_token(struct reader *reader)
{
    static const enum table_id TAGS[] = {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC};
    uint32_t coded = signature_read_unsigned(reader);
    uint32_t tag = coded & 3;
    if (reader->failed || tag >= COUNT_OF(TAGS) || coded >> 2 > TOKEN_MAX_ROW) {
        reader->failed = true;
        return 0;
    }
    return token_of(TAGS[tag], coded >> 2);
}

uint64_t signature_read_handle(struct reader *reader)
{
    return reader_unsigned(reader, sizeof(void *));
}

enum element_type signature_read_element(struct reader *reader)
{
    for (;;) {
        enum element_type element = reader_u8(reader);
        if (element == ELEMENT_CMOD_REQD || element == ELEMENT_CMOD_OPT) {
            (void)signature_read_token(reader);
        } else if (element == ELEMENT_CMOD_INTERNAL) {
            (void)reader_u8(reader);
            (void)signature_read_handle(reader);
        } else if (element != ELEMENT_PINNED) {
            return element;
        }
    }
}

static void skip_numbers(struct reader *reader)
{
    for (uint32_t left = signature_read_unsigned(reader); left > 0 && !reader->failed; left--)
        (void)signature_read_unsigned(reader);
}

uint32_t signature_read_array_shape(struct reader *reader)
{
    uint32_t rank = signature_read_unsigned(reader);
    skip_numbers(reader); // sizes
    skip_numbers(reader); // lower bounds
    if (rank == 0 || rank > SIGNATURE_MAX_RANK)
        reader->failed = true;
    return reader->failed ? 0 : rank;
}

bool signature_read_sentinel(struct reader *reader)
{
    if (reader_left(reader) == 0 || reader->data[reader->offset] != ELEMENT_SENTINEL)
        return false;
    reader->offset++;
    return true;
}

bool signature_read_counts(struct reader *reader, struct method_signature *method)
{
    uint8_t first = reader_u8(reader);
    *method = (struct method_signature){
        .kind = first & KIND_MASK,
        .has_this = first & HAS_THIS,
        .explicit_this = first & EXPLICIT_THIS,
    };
    if (method->kind > SIGNATURE_VARARG && method->kind != SIGNATURE_UNMANAGED &&
        method->kind != SIGNATURE_NATIVE_VARARG)
        reader->failed = true;
    if (first & GENERIC)
        method->generic_count = signature_read_unsigned(reader);
    method->parameter_count = signature_read_unsigned(reader);
    return !reader->failed;
}

bool signature_read_method(struct reader *reader, struct method_signature *method)
{
    (void)signature_read_counts(reader, method);
    struct reader ahead = *reader;
    method->returns_void = signature_read_element(&ahead) == ELEMENT_VOID;
    reader->failed = ahead.failed;
    return !reader->failed;
}

static void skip_type(struct reader *reader, unsigned depth);

static void skip_function_pointer(struct reader *reader, unsigned depth)
{
    struct method_signature method;
    (void)signature_read_method(reader, &method);
    skip_type(reader, depth);
    for (uint32_t left = method.parameter_count; left > 0 && !reader->failed; left--) {
        (void)signature_read_sentinel(reader);
        skip_type(reader, depth);
    }
}

static void skip_type(struct reader *reader, unsigned depth)
{
    if (++depth > SIGNATURE_MAX_NESTING)
        reader->failed = true;
    enum element_type element = signature_read_element(reader);
    switch (element) {
    case ELEMENT_PTR:
    case ELEMENT_BYREF:
    case ELEMENT_SZARRAY:
        skip_type(reader, depth);
        break;
    case ELEMENT_VALUETYPE:
    case ELEMENT_CLASS:
        (void)signature_read_token(reader);
        break;
    case ELEMENT_VAR:
    case ELEMENT_MVAR:
        (void)signature_read_unsigned(reader);
        break;
    case ELEMENT_ARRAY:
        skip_type(reader, depth);
        (void)signature_read_array_shape(reader);
        break;
    case ELEMENT_GENERICINST:
        skip_type(reader, depth);
        for (uint32_t left = signature_read_unsigned(reader); left > 0 && !reader->failed; left--)
            skip_type(reader, depth);
        break;
    case ELEMENT_FNPTR:
        skip_function_pointer(reader, depth);
        break;
    case ELEMENT_INTERNAL:
        (void)signature_read_handle(reader);
        break;
    case ELEMENT_TYPEDBYREF:
    case ELEMENT_I:
    case ELEMENT_U:
    case ELEMENT_OBJECT:
        break;
    default:
        if (element < ELEMENT_VOID || element > ELEMENT_STRING)
            reader->failed = true;
    }
}

bool signature_skip_type(struct reader *reader)
{
    skip_type(reader, 0);
    return !reader->failed;
}

void signature_append_unsigned(struct buffer *out, uint32_t value)
{
    int size = value < 0x80 ? 1 : value < 0x4000 ? 2 : 4;
    value |= size == 1 ? 0 : size == 2 ? 0x8000 : 0xC0000000;
    while (size--)
        buffer_append_u8(out, (uint8_t)(value >> (8 * size)));
}
