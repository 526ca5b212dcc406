// Matches text against a glob, piece by piece, in time that is at worst the product of their
// lengths. Letter case and blanks do not count, and `+`, `/` and `::` stand for a dot.
#pragma once

#include "base/span.h"

enum {
    GLOB_MAX_BYTES = 1024
};

// Every place in the glob that the text so far can have led to. A copy can be taken and joined
// later, which makes the text in between optional.
struct glob {
    struct span text;
    uint64_t places[GLOB_MAX_BYTES / 64 + 1];
};

// A glob past the limit matches nothing.
struct glob glob_begin(struct span text);
void glob_feed(struct glob *glob, struct span text);
void glob_join(struct glob *glob, const struct glob *other);
// Whether more text could still make a match.
bool glob_is_alive(const struct glob *glob);
bool glob_has_matched(const struct glob *glob);

static inline bool glob_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

// The one spelling of bytes that match each other.
static inline uint8_t glob_fold(uint8_t byte)
{
    if (byte == '+' || byte == '/' || byte == ':')
        return '.';
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}
