// Reads little-endian values from untrusted bytes.
//
// A read past the end sets `failed`, and from then on every read gives zero or an empty span, so a
// caller checks `failed` once, at the end. A reader borrows its bytes, and the spans that it
// returns point into them. It is for one thread; a copy reads on independently.
#pragma once

#include "base/span.h"

struct reader {
    const uint8_t *data;
    size_t size;
    size_t offset;
    bool failed;
};

static inline struct reader reader_of(struct span span)
{
    return (struct reader){.data = span.data, .size = span.size};
}

static inline size_t reader_left(const struct reader *reader)
{
    return reader->failed ? 0 : reader->size - reader->offset;
}

static inline void reader_seek(struct reader *reader, uint64_t offset)
{
    if (offset > reader->size)
        reader->failed = true;
    else
        reader->offset = (size_t)offset;
}

static inline struct span reader_take(struct reader *reader, uint64_t size)
{
    if (size > reader_left(reader))
        reader->failed = true;
    if (reader->failed || size == 0)
        return (struct span){0};
    reader->offset += (size_t)size;
    return (struct span){reader->data + reader->offset - size, (size_t)size};
}

// Reads an unsigned integer of `size` bytes, at most 8.
static inline uint64_t reader_unsigned(struct reader *reader, size_t size)
{
    uint64_t value = 0;
    struct span bytes = reader_take(reader, size);
    if (bytes.data)
        memcpy(&value, bytes.data, size);
    return value;
}

static inline uint8_t reader_u8(struct reader *reader)
{
    return (uint8_t)reader_unsigned(reader, 1);
}

static inline uint16_t reader_u16(struct reader *reader)
{
    return (uint16_t)reader_unsigned(reader, 2);
}

static inline uint32_t reader_u32(struct reader *reader)
{
    return (uint32_t)reader_unsigned(reader, 4);
}

static inline uint64_t reader_u64(struct reader *reader)
{
    return reader_unsigned(reader, 8);
}

enum {
    LONGEST_VARINT = 10
};

// Joins the low seven bits of each byte.
static inline uint64_t varint_join(uint64_t bytes)
{
    bytes = (bytes & 0x007F007F007F007FU) | (bytes & 0x7F007F007F007F00U) >> 1;
    bytes = (bytes & 0x00003FFF00003FFFU) | (bytes & 0x3FFF00003FFF0000U) >> 2;
    return (bytes & 0x0FFFFFFFU) | (bytes >> 32) << 28;
}

// The fast path of reader_varint, which needs LONGEST_VARINT bytes to be left. It tells 9 bytes
// from 10 without a branch, because hashes have either length at random.
static inline uint64_t reader_varint_unchecked(struct reader *reader)
{
    const uint8_t *at = reader->data + reader->offset;
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    uint64_t ends = ~word & 0x8080808080808080U;
    if (ends) {
        reader->offset += (size_t)__builtin_ctzll(ends) / 8 + 1;
        return varint_join(word & (ends ^ (ends - 1)));
    }
    uint64_t has_tenth = at[8] >> 7;
    if (at[8] & at[9] & 0x80) {
        reader->failed = true;
        return 0;
    }
    reader->offset += 9 + has_tenth;
    return varint_join(word) | (uint64_t)(at[8] & 0x7F) << 56 | (at[9] & has_tenth) << 63;
}

// Reads an unsigned LEB128 number.
static inline uint64_t reader_varint(struct reader *reader)
{
    size_t left = reader_left(reader);
    if (left && reader->data[reader->offset] < 0x80)
        return reader->data[reader->offset++];
    if (left >= LONGEST_VARINT)
        return reader_varint_unchecked(reader);

    uint64_t value = 0;
    size_t offset = reader->offset;
    for (unsigned shift = 0; shift < 7 * left; shift += 7) {
        uint8_t byte = reader->data[offset++];
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            reader->offset = offset;
            return value;
        }
    }
    reader->failed = true;
    return 0;
}

// Reads a length as a varint, and then that many bytes.
static inline struct span reader_counted(struct reader *reader)
{
    return reader_take(reader, reader_varint(reader));
}
