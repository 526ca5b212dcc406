#include "agent/runtime/objects.h"

#include "base/utf16.h"
#include "clr/internals.h"

size_t object_length(const uint8_t *object)
{
    uint32_t length = 0;
    if (object)
        memcpy(&length, object + CLR_OBJECT_LENGTH_OFFSET, sizeof length);
    return length;
}

struct span object_bytes(const uint8_t *array)
{
    return array ? (struct span){array + CLR_ARRAY_ELEMENTS_OFFSET, object_length(array)}
                 : (struct span){0};
}

void object_append_string(struct buffer *out, const uint8_t *string, size_t limit)
{
    size_t length = object_length(string);
    if (length)
        utf16_to_utf8(out, string + CLR_STRING_CHARACTERS_OFFSET, length < limit ? length : limit);
    if (length > limit)
        buffer_append_text(out, "...");
}
