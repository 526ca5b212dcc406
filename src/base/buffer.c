#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

struct buffer buffer_in(void *storage, size_t capacity)
{
    return (struct buffer){.data = storage, .capacity = capacity, .borrowed = true};
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer->borrowed)
        free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size)
        buffer->size = size;
}

static bool grow(struct buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4 - buffer->size)
        return false;
    size_t capacity = buffer->capacity < FIRST_CAPACITY ? FIRST_CAPACITY : buffer->capacity * 2;
    if (capacity < buffer->size + extra)
        capacity = buffer->size + extra;

    uint8_t *data = buffer->borrowed ? malloc(capacity) : realloc(buffer->data, capacity);
    if (!data)
        return false;
    if (buffer->borrowed && buffer->data)
        memcpy(data, buffer->data, buffer->size);
    buffer->data = data;
    buffer->capacity = capacity;
    buffer->borrowed = false;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (buffer->failed)
        return NULL;
    if ((!buffer->data || size > buffer->capacity - buffer->size) && !grow(buffer, size)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    void *room = size ? buffer_extend(buffer, size) : NULL;
    if (room)
        memcpy(room, data, size);
}

void buffer_append_span(struct buffer *buffer, struct span span)
{
    buffer_append(buffer, span.data, span.size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_u8(struct buffer *buffer, uint8_t value)
{
    buffer_append(buffer, &value, sizeof value);
}

void buffer_append_u16(struct buffer *buffer, uint16_t value)
{
    buffer_append(buffer, &value, sizeof value);
}

void buffer_append_u32(struct buffer *buffer, uint32_t value)
{
    buffer_append(buffer, &value, sizeof value);
}

void buffer_append_u64(struct buffer *buffer, uint64_t value)
{
    buffer_append(buffer, &value, sizeof value);
}

void buffer_append_varint(struct buffer *buffer, uint64_t value)
{
    enum {
        LONGEST_VARINT = 10
    };
    uint8_t spare[LONGEST_VARINT];
    // Records consist mostly of varints, so a varint is written in place when there is room.
    bool has_room = !buffer->failed && buffer->capacity - buffer->size >= LONGEST_VARINT;
    uint8_t *bytes = has_room ? buffer->data + buffer->size : spare;
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    if (has_room)
        buffer->size += size;
    else
        buffer_append(buffer, spare, size);
}

void buffer_append_counted(struct buffer *buffer, struct span span)
{
    buffer_append_varint(buffer, span.size);
    buffer_append_span(buffer, span);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    char *room = buffer_extend(buffer, (size_t)length + 1);
    if (room) {
        (void)vsnprintf(room, (size_t)length + 1, format, arguments);
        buffer->size--;
    }
}

const char *buffer_text(struct buffer *buffer)
{
    char *terminator = buffer_extend(buffer, 1);
    if (!terminator)
        return "";
    *terminator = '\0';
    buffer->size--;
    return (const char *)buffer->data;
}

struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->size};
}

const char *buffer_next_text(const struct buffer *texts, const char *previous)
{
    const char *first = (const char *)texts->data;
    size_t offset = previous ? (size_t)(previous - first) + strlen(previous) + 1 : 0;
    return offset < texts->size ? first + offset : NULL;
}
