// Reads untrusted text, and makes it fit for a terminal or a shell. "Safe" text is the output of
// text_append_safe.
//
// The input is only borrowed, and any thread may call these functions.
#pragma once

#include "base/buffer.h"

// Escapes control characters, bidirectional overrides and bytes that are not UTF-8.
void text_append_safe(struct buffer *out, struct span text);
// Like text_append_safe, but keeps newlines.
void text_append_safe_lines(struct buffer *out, struct span text);
// Replaces each byte that is not UTF-8 with U+FFFD.
void text_append_repaired(struct buffer *out, struct span text);
// Appends one word that a shell reads back as `text`.
void text_append_quoted(struct buffer *out, struct span text);

void text_append_spaces(struct buffer *out, size_t count);

// Reads the decimal number that follows any spaces and tabs, and moves `text` past it.
bool text_take_number(const char **text, uint64_t *number);
// Removes the first character from a text that is not empty. Returns false if that is not UTF-8.
bool text_take_character(struct span *rest, uint32_t *code);
