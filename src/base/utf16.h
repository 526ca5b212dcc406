// Converts the runtime's strings, which are UTF-16 and need not be well formed. The input is only
// borrowed, and any thread may call these.
#pragma once

#include "base/buffer.h"

// Appends `count` code units, which need not be aligned, as UTF-8. Half a surrogate pair
// becomes U+FFFD.
void utf16_to_utf8(struct buffer *out, const void *units, size_t count);

// The reverse, which stops and returns false at a byte that is not UTF-8.
bool utf16_from_utf8(struct buffer *out, struct span text);

// The number of units before the terminator, at most `limit`.
size_t utf16_length(const uint16_t *units, size_t limit);
