#include "cli/common/text_width.h"

#include <utf8proc.h>

// Removes the first character, and returns its width.
static size_t take_width(struct span *rest)
{
    uint32_t code = 0;
    bool is_beyond_ascii = text_take_character(rest, &code) && code > 0x7F;
    return is_beyond_ascii ? (size_t)utf8proc_charwidth((utf8proc_int32_t)code) : 1;
}

size_t text_width(struct span safe)
{
    size_t width = 0;
    while (safe.size)
        width += take_width(&safe);
    return width;
}

void text_append_shortened(struct buffer *out, struct span safe, size_t width)
{
    size_t whole = text_width(safe);
    if (whole <= width) {
        buffer_append_span(out, safe);
        return;
    }
    // The end of a name says more than its namespace, so it gets the larger share.
    size_t head = width * 2 / 5;
    size_t tail = width > head ? width - head - 1 : 0;
    bool cut = false;
    for (size_t column = 0; safe.size;) {
        struct span before = safe;
        size_t next_column = column + take_width(&safe);
        if (next_column <= head || (cut && whole - column <= tail)) {
            buffer_append(out, before.data, before.size - safe.size);
        } else if (!cut) {
            buffer_append_text(out, "…");
            cut = true;
        }
        column = next_column;
    }
}
