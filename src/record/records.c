#include "record/records.h"

#include "base/codec.h"
#include "base/hash.h"

enum {
    CHECKSUM_SIZE = 4,
    LONGEST_PREFIX = 6,
};

#define CHECK_NUMBER(type, number, name, time, image, stack) \
    _Static_assert((number) > 0 && (number) < RECORD_TYPE_LIMIT, #type " must fit record_mask.");
RECORD_TABLE(CHECK_NUMBER)

#define NONE RECORD_NO_FIELD
#define AT_START RECORD_ZERO_FIELD
#define FIELD(member) offsetof(struct record, member)
#define COLUMNS(type, number, name, time, image, stack) [type] = {time, image, stack},
const struct record_columns record_columns[RECORD_TYPE_LIMIT] = {RECORD_TABLE(COLUMNS)};

void record_references(const struct record *record, uint64_t ids[RECORD_MOST_REFERENCES])
{
    ids[0] = record_image_id(record);
    ids[1] = record->type == RECORD_COMPILATION ? record->compilation.jit_stack : 0;
    ids[2] = record_number_at(record, record_columns[record->type].stack);
}

// Runs the codec of the record's type, to write or to read. Returns false for an unknown type.
static bool fields(struct codec *codec, struct record *record)
{
#define RUN_CODEC(type, number, name, time, image, stack) \
    case type:                                            \
        record_##name##_fields(codec, &record->name);     \
        return true;

    switch (record->type) {
        RECORD_TABLE(RUN_CODEC)
    }
    return false;
}

static uint32_t checksum(const uint8_t *data, size_t size)
{
    return (uint32_t)hash_bytes((struct span){data, size}, 0);
}

void record_encode(const struct record *record, struct buffer *out)
{
    // The payload's length comes before the payload, but is not yet known. So this leaves room for
    // the longest prefix, and moves the payload up afterwards.
    size_t start = out->size;
    struct record copy = *record;
    (void)buffer_extend(out, LONGEST_PREFIX);
    (void)fields(&(struct codec){.out = out}, &copy);
    size_t payload_size = out->size - start - LONGEST_PREFIX;
    if (out->failed || payload_size > RECORD_MAX_PAYLOAD) {
        out->failed = true;
        return;
    }

    struct buffer prefix = buffer_in(out->data + start, LONGEST_PREFIX);
    buffer_append_u8(&prefix, RECORD_MARKER);
    buffer_append_u8(&prefix, (uint8_t)record->type);
    buffer_append_varint(&prefix, payload_size);
    memmove(prefix.data + prefix.size, prefix.data + LONGEST_PREFIX, payload_size);
    buffer_truncate(out, start + prefix.size + payload_size);
    buffer_append_u32(out, checksum(out->data + start, out->size - start));
}

__attribute__((noinline)) static enum record_decoding decode_any(struct span payload,
                                                                 struct record *record)
{
    struct codec codec = {.in = reader_of(payload)};
    if (!fields(&codec, record))
        return DECODED_UNKNOWN_TYPE;
    return codec.in.failed ? DECODED_DAMAGED : DECODED;
}

// Nearly all records are compilations or frees. With everything inlined into this one small
// function, the compiler keeps the codec's state in registers.
__attribute__((flatten, noinline)) static enum record_decoding decode_common(struct span payload,
                                                                             struct record *record)
{
    struct codec codec = {.in = reader_of(payload)};
    if (record->type == RECORD_COMPILATION)
        record_compilation_fields(&codec, &record->compilation);
    else
        record_free_fields(&codec, &record->free);
    return codec.in.failed ? DECODED_DAMAGED : DECODED;
}

enum record_decoding record_decode(struct span bytes, struct record *record, size_t *size)
{
    return record_decode_unless(0, bytes, record, size);
}

__attribute__((flatten)) enum record_decoding
record_decode_unless(record_mask unwanted, struct span bytes, struct record *record, size_t *size)
{
    struct reader frame = reader_of(bytes);
    if (reader_u8(&frame) != RECORD_MARKER)
        return frame.failed ? DECODED_TOO_FEW_BYTES : DECODED_DAMAGED;
    uint8_t type = reader_u8(&frame);
    uint64_t payload_size = reader_varint(&frame);
    if (payload_size > RECORD_MAX_PAYLOAD || frame.offset > LONGEST_PREFIX)
        return DECODED_DAMAGED;
    struct span payload = reader_take(&frame, payload_size);
    uint32_t expected = reader_u32(&frame);
    if (frame.failed)
        return DECODED_TOO_FEW_BYTES;
    if (expected != checksum(bytes.data, frame.offset - CHECKSUM_SIZE))
        return DECODED_DAMAGED;

    *size = frame.offset;
    record->type = type;
    if (record_is_among(record, unwanted))
        return DECODED;
    if (type == RECORD_COMPILATION || type == RECORD_FREE)
        return decode_common(payload, record);
    return decode_any(payload, record);
}

bool record_take(struct span *records, struct record *record)
{
    size_t size = 0;
    if (record_decode(*records, record, &size) != DECODED)
        return false;
    *records = (struct span){records->data + size, records->size - size};
    return true;
}
