#include "analysis/common/pattern.h"

static uint8_t lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

static size_t after_character(struct span name, size_t offset)
{
    offset++;
    while (offset < name.size && (name.data[offset] & 0xC0) == 0x80)
        offset++;
    return offset;
}

// Only the latest '*' is ever retried, so the work is at most the product of the two lengths.
bool pattern_matches(const char *pattern, struct span name)
{
    bool anywhere = !strpbrk(pattern, "*?");
    const char *retry_pattern = anywhere ? pattern : NULL;
    size_t retry_offset = 0;
    for (size_t offset = 0; offset < name.size;) {
        if (anywhere && !*pattern)
            return true;
        if (*pattern == '*') {
            retry_pattern = ++pattern;
            retry_offset = offset;
        } else if (*pattern == '?') {
            pattern++;
            offset = after_character(name, offset);
        } else if (*pattern && lower((uint8_t)*pattern) == lower(name.data[offset])) {
            pattern++;
            offset++;
        } else if (retry_pattern) {
            pattern = retry_pattern;
            retry_offset = after_character(name, retry_offset);
            offset = retry_offset;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
