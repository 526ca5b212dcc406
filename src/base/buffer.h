// A growable run of bytes, also used for text and for arrays.
//
// Once an allocation has failed, later appends do nothing, so a caller checks `failed` once, at the
// end. The buffer owns `data`, which any append may move. It is not thread-safe.
#pragma once

#include "base/span.h"

#include <stdarg.h>
#include <stdbool.h>

// Zeroed memory is an empty buffer.
struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool borrowed; // `data` is the caller's storage, until the buffer outgrows it
    bool failed;
};

// Makes a buffer that starts in the caller's storage, so that short contents cost no allocation. It
// still needs buffer_free, because it may outgrow that storage.
struct buffer buffer_in(void *storage, size_t capacity);
void buffer_free(struct buffer *buffer);
// Empties the buffer and forgets a failure. Keeps the memory.
void buffer_clear(struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t size);

// Adds `size` uninitialised bytes and returns them. Returns NULL if the buffer has failed.
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_span(struct buffer *buffer, struct span span);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_u8(struct buffer *buffer, uint8_t value);
void buffer_append_u16(struct buffer *buffer, uint16_t value);
void buffer_append_u32(struct buffer *buffer, uint32_t value);
void buffer_append_u64(struct buffer *buffer, uint64_t value);
// A varint is an unsigned LEB128 number.
void buffer_append_varint(struct buffer *buffer, uint64_t value);
// Appends the length as a varint, and then the bytes.
void buffer_append_counted(struct buffer *buffer, struct span span);
__attribute__((format(printf, 2, 3))) void buffer_printf(struct buffer *buffer, const char *format,
                                                         ...);
__attribute__((format(printf, 2, 0))) void buffer_vprintf(struct buffer *buffer, const char *format,
                                                          va_list arguments);

// Puts a terminator after the contents, without counting it, and returns them. Returns "" if the
// buffer has failed. The result is valid until the buffer next changes.
const char *buffer_text(struct buffer *buffer);
struct span buffer_span(const struct buffer *buffer);

// Iterates over a buffer of texts that each end in a terminator. Pass NULL first, and then the text
// that was last returned. Returns NULL after the last one.
const char *buffer_next_text(const struct buffer *texts, const char *previous);
