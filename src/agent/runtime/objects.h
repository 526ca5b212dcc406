// Reads managed strings and byte arrays, on any thread. The object must be pinned or otherwise
// unable to move, and a span of its bytes is good only for that long.
#pragma once

#include "base/buffer.h"

static inline const uint8_t *object_at(intptr_t address)
{
    return (const uint8_t *)address; // NOLINT(performance-no-int-to-ptr)
}

// These accept NULL.
size_t object_length(const uint8_t *object);
struct span object_bytes(const uint8_t *array);
// As UTF-8. Past `limit` UTF-16 units it is cut and ends in "...".
void object_append_string(struct buffer *out, const uint8_t *string, size_t limit);
