// A span is a view of bytes or text that someone else owns. Text in a span has no terminator. Any
// thread may call these functions.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Integers are copied to and from little-endian formats as they lie in memory."
#endif

#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct span {
    const uint8_t *data;
    size_t size;
};

static inline struct span span_of(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static inline bool span_equals(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equals(span, span_of(text));
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    size_t size = strlen(prefix);
    return size == 0 || (span.size >= size && memcmp(span.data, prefix, size) == 0);
}

// Returns what comes before the first `separator`, or everything if there is none. `rest` is left
// with what follows the separator.
static inline struct span span_take_until(struct span *rest, uint8_t separator)
{
    struct span taken = *rest;
    const uint8_t *end = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    *rest = (struct span){0};
    if (end) {
        *rest = (struct span){end + 1, taken.size - (size_t)(end + 1 - taken.data)};
        taken.size = (size_t)(end - taken.data);
    }
    return taken;
}
