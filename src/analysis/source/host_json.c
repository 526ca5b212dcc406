#include "analysis/source/host_json.h"

#include "base/text.h"

#include <ctype.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    ESCAPE_SIZE = 6 // \uXXXX
};

// Returns the length of the text through the first `end` after `start`, or its whole length if
// there is none.
static size_t length_through(struct span text, size_t start, const char *end)
{
    const uint8_t *found = memmem(text.data + start, text.size - start, end, strlen(end));
    return found ? (size_t)(found - text.data) + strlen(end) : text.size;
}

// Returns the length of the comment that starts the text, or 0.
static size_t comment_length(struct span text)
{
    if (span_starts_with(text, "//"))
        return length_through(text, 2, "\n");
    return span_starts_with(text, "/*") ? length_through(text, 2, "*/") : 0;
}

// Whether the text starts with the escape of a surrogate whose second hexadecimal digit is among
// `digits`: "89ab" for the first half of a pair, and "cdef" for the second.
static bool is_surrogate(struct span text, const char *digits)
{
    return text.size >= ESCAPE_SIZE && span_starts_with(text, "\\u") &&
           tolower(text.data[2]) == 'd' && text.data[3] && strchr(digits, tolower(text.data[3]));
}

// Copies the escape that starts the text, and returns how many bytes it took. Jansson refuses a
// zero character and a lone second half of a surrogate pair, so those become U+FFFD.
static size_t copy_escape(struct span text, struct buffer *out)
{
    if (span_starts_with(text, "\\u0000") || is_surrogate(text, "cdef")) {
        buffer_append_text(out, "\\uFFFD");
        return ESCAPE_SIZE;
    }
    // After the first half of a pair, also copy the `\u` of the second half, so that the second is
    // not mistaken for a lone one.
    size_t size = is_surrogate(text, "89ab") ? ESCAPE_SIZE + 2 : 2;
    size = size < text.size ? size : text.size;
    buffer_append(out, text.data, size);
    return size;
}

// Rewrites the text as strict JSON. Comments become spaces and keep their line breaks, so that an
// error names the right line.
static void make_strict(struct span text, struct buffer *out)
{
    bool is_in_string = false;
    for (size_t at = 0; at < text.size;) {
        struct span rest = {text.data + at, text.size - at};
        size_t comment = is_in_string ? 0 : comment_length(rest);
        if (comment) {
            for (size_t end = at + comment; at < end; at++)
                buffer_append_u8(out, text.data[at] == '\n' ? '\n' : ' ');
        } else if (is_in_string && rest.data[0] == '\\') {
            at += copy_escape(rest, out);
        } else {
            is_in_string ^= rest.data[0] == '"';
            buffer_append_u8(out, text.data[at++]);
        }
    }
}

json_t *host_json_parse(struct span text, json_error_t *error)
{
    if (span_starts_with(text, BYTE_ORDER_MARK))
        text =
            (struct span){text.data + strlen(BYTE_ORDER_MARK), text.size - strlen(BYTE_ORDER_MARK)};
    struct buffer unicode = {0};
    struct buffer strict = {0};
    text_append_repaired(&unicode, text);
    make_strict(buffer_span(&unicode), &strict);
    json_t *root = json_loadb(buffer_text(&strict), strict.size,
                              JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, error);
    buffer_free(&unicode);
    buffer_free(&strict);
    return root;
}
