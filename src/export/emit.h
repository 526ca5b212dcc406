// Builds JSON values with Jansson. A failed allocation anywhere makes emit_line fail, so callers
// need not check each step.
#pragma once

#include "base/buffer.h"

#include <jansson.h>

// Call it before making any value.
void emit_begin(void);

// Bytes that are not UTF-8 become U+FFFD.
json_t *emit_text(struct span text);
// Frees the buffer. A failed one gives NULL.
json_t *emit_taken_text(struct buffer *text);
json_t *emit_text_or_null(struct span text);
// The text of a string, which it lasts as long as.
struct span emitted_text(const json_t *string);
json_t *emit_number(uint64_t number);
json_t *emit_number_if(bool known, uint64_t number);

// These take the reference to `value`.
void emit_field(json_t *object, const char *key, json_t *value);
void emit_item(json_t *array, json_t *value);
// Appends the value and a newline, in ASCII so that no terminal acts on it, or fails the buffer.
void emit_line(struct buffer *out, json_t *value);
