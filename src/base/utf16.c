#include "base/utf16.h"

#include "base/reader.h"
#include "base/text.h"

enum {
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    REPLACEMENT = 0xFFFD
};

static uint32_t next_code_point(struct reader *units)
{
    uint32_t first = reader_u16(units);
    if ((first & 0xF800) != HIGH_SURROGATE)
        return first;
    struct reader ahead = *units;
    uint32_t second = reader_u16(&ahead);
    if (first >= LOW_SURROGATE || (second & 0xFC00) != LOW_SURROGATE)
        return REPLACEMENT;
    *units = ahead;
    return 0x10000 + ((first - HIGH_SURROGATE) << 10) + (second - LOW_SURROGATE);
}

void utf16_to_utf8(struct buffer *out, const void *units, size_t count)
{
    static const uint8_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};
    uint8_t *next = buffer_extend(out, count * 3);
    if (!next)
        return;
    struct reader reader = reader_of((struct span){units, count * 2});
    while (reader_left(&reader)) {
        uint32_t point = next_code_point(&reader);
        int trailing = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *next++ = (uint8_t)(lead_bits[trailing] | point >> (6 * trailing));
        while (trailing--)
            *next++ = (uint8_t)(0x80 | ((point >> (6 * trailing)) & 0x3F));
    }
    buffer_truncate(out, (size_t)(next - out->data));
}

bool utf16_from_utf8(struct buffer *out, struct span text)
{
    for (uint32_t point = 0; text.size;) {
        if (!text_take_character(&text, &point))
            return false;
        if (point >= 0x10000)
            buffer_append_u16(out, (uint16_t)(HIGH_SURROGATE + ((point - 0x10000) >> 10)));
        buffer_append_u16(out,
                          (uint16_t)(point >= 0x10000 ? LOW_SURROGATE + (point & 0x3FF) : point));
    }
    return true;
}

size_t utf16_length(const uint16_t *units, size_t limit)
{
    size_t length = 0;
    while (length < limit && units[length])
        length++;
    return length;
}
