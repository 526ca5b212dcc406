// The one glob matcher, for options, policies and probe patterns.
//
// `*` matches any text and `?` one UTF-8 character. The case of ASCII letters never counts, and a
// glob must match the whole text. Options add to these rules. Matching never takes exponential
// time: at worst, each part of the glob is compared once with each character of the text.
//
// Nothing here allocates or keeps global state, so any thread may call it, also in the agent.
#pragma once

#include "base/span.h"

enum glob_option {
    // A glob that has neither `*` nor `?` may match any part of the text.
    GLOB_PLAIN_MATCHES_PART = 1 << 0,
    // The text is a .NET name: blanks do not count, and `+`, `/` and `::` stand for a dot.
    GLOB_DOTNET_NAME = 1 << 1,
    // As in a shell, `[a-c]`, `[!a-c]` and `[[:digit:]]` match one character of a set, and `\`
    // makes the next character an ordinary one.
    GLOB_SHELL_SETS = 1 << 2,
};

// `options` is a union of glob_option. The glob and the text may have any length.
bool glob_matches(struct span glob, struct span text, unsigned options);

enum {
    GLOB_MAX_BYTES = 1024
};

// A match under GLOB_DOTNET_NAME whose text is given piece by piece, for text with optional parts.
// To make a piece optional, copy the struct, feed the piece, and join the copy again.
struct glob {
    struct span text; // the glob, which is borrowed
    // A bit for each offset in the glob that the pieces so far can have led to.
    uint64_t places[GLOB_MAX_BYTES / 64 + 1];
};

// A glob that is longer than GLOB_MAX_BYTES matches nothing.
struct glob glob_begin(struct span text);
void glob_feed(struct glob *glob, struct span text);
// From now on, `glob` also matches whatever `other` would. Both must have begun with the same glob.
void glob_join(struct glob *glob, const struct glob *other);
// Whether more text could still make a match.
bool glob_is_alive(const struct glob *glob);
bool glob_has_matched(const struct glob *glob);

// Whether GLOB_DOTNET_NAME ignores the byte.
static inline bool glob_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline uint8_t glob_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

// Two bytes match under GLOB_DOTNET_NAME if this gives the same for both.
static inline uint8_t glob_fold(uint8_t byte)
{
    return byte == '+' || byte == '/' || byte == ':' ? '.' : glob_lower(byte);
}
