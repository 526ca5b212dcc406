// Builds JSON values with Jansson. A failed allocation anywhere makes emit_line fail, so callers
// need not check each step. That failure is kept in a global, so only one thread may build JSON.
//
// Here and in all of src/view, a function that returns a json_t gives the caller a new reference.
#pragma once

#include "base/buffer.h"

#include <jansson.h>

// Forgets any earlier failure. Call it before making the values of an output.
void emit_begin(void);

// Bytes that are not UTF-8 become U+FFFD.
json_t *emit_text(struct span text);
// Frees the buffer. A failed one gives NULL.
json_t *emit_taken_text(struct buffer *text);
json_t *emit_text_or_null(struct span text);
// The text of a JSON string. It is borrowed from that string.
struct span emitted_text(const json_t *string);
// A string of lower-case hex digits.
json_t *emit_hex(struct span bytes);
// A number past the largest that JSON readers take, INT64_MAX, becomes that one.
json_t *emit_number(uint64_t number);
json_t *emit_number_if(bool known, uint64_t number);

// These take the reference to `value`.
void emit_field(json_t *object, const char *key, json_t *value);
void emit_item(json_t *array, json_t *value);
// Appends the value and a newline, in ASCII so that no terminal acts on it, or fails the buffer.
void emit_line(struct buffer *out, json_t *value);
