#include "agent/runtime/objects.h"

#include "base/utf16.h"

// An object starts with its type. A string or an array goes on with its length.
enum {
    LENGTH_OFFSET = 8,
    CHARACTERS_OFFSET = 12,
    ELEMENTS_OFFSET = 16
};

size_t object_length(const uint8_t *object)
{
    uint32_t length = 0;
    if (object)
        memcpy(&length, object + LENGTH_OFFSET, sizeof length);
    return length;
}

struct span object_bytes(const uint8_t *array)
{
    return array ? (struct span){array + ELEMENTS_OFFSET, object_length(array)} : (struct span){0};
}

void object_append_string(struct buffer *out, const uint8_t *string, size_t limit)
{
    size_t length = object_length(string);
    if (length)
        utf16_to_utf8(out, string + CHARACTERS_OFFSET, length < limit ? length : limit);
    if (length > limit)
        buffer_append_text(out, "...");
}
