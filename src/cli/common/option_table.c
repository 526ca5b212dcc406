#include "cli/common/option_table.h"

#include "base/text.h"

#include <assert.h>

enum {
    INDENT = 2,
    LETTER_WIDTH = 4, // "-o, "
    LEAST_GAP = 2,
    NARROW_HELP_COLUMN = 19,
    WIDE_HELP_COLUMN = 25
};

static void add(struct option_list *list, struct option_row row, size_t base_offset)
{
    if (!row.name || option_list_find(list, span_of(row.name)))
        return;
    assert(list->count < MOST_OPTIONS);
    row.offset += base_offset;
    list->rows[list->count++] = row;
}

void option_list_make(struct option_list *list, const struct option_row *table)
{
    list->count = 0;
    for (const struct option_row *row = table; row && (row->name || row->include || row->generate);
         row++) {
        add(list, *row, 0);
        for (const struct option_row *inner = row->include; inner && inner->name; inner++)
            add(list, *inner, row->offset);
        for (size_t i = 0; row->generate; i++) {
            struct option_row made = {0};
            if (!row->generate(i, &made))
                break;
            add(list, made, row->offset);
        }
    }
}

const struct option_row *option_list_find(const struct option_list *list, struct span name)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct option_row *row = &list->rows[i];
        if (span_is(name, row->name) ||
            (row->letter && span_is(name, (const char[]){'-', row->letter, '\0'})))
            return row;
    }
    return NULL;
}

void option_list_append_meaning(const struct option_list *list, size_t index, struct buffer *out)
{
    const struct option_row *row = &list->rows[index];
    while (row->listing == LISTED_WITH_NEXT)
        row++;
    if (row->help)
        buffer_append_text(out, row->help);
    if (row->append_help)
        row->append_help(out);
}

// Such as "-o, --output DIR".
static void append_term(const struct option_row *row, struct buffer *out)
{
    if (row->letter)
        buffer_printf(out, "-%c", row->letter);
    if (row->listing != LISTED_BY_LETTER)
        buffer_printf(out, "%s%s", row->letter ? ", " : "", row->name);
    if (row->value)
        buffer_printf(out, " %s", row->value);
}

// `width` is that of the terms that are already on the line. After long terms, the meaning starts
// on the next line.
static void append_in_column(struct span meaning, size_t width, size_t column, struct buffer *out)
{
    if (width + LEAST_GAP > column) {
        buffer_append_u8(out, '\n');
        width = 0;
    }
    for (; meaning.size; width = 0) {
        text_append_spaces(out, column - width);
        buffer_append_span(out, span_take_until(&meaning, '\n'));
        buffer_append_u8(out, '\n');
    }
}

void option_list_append_help(const struct option_list *list, enum option_layout layout,
                             struct buffer *out)
{
    bool is_wide = layout == LAYOUT_WIDE;
    for (size_t i = 0; i < list->count; i++) {
        if (list->rows[i].listing == UNLISTED)
            continue;
        size_t line_start = out->size;
        text_append_spaces(out, is_wide && !list->rows[i].letter ? INDENT + LETTER_WIDTH : INDENT);
        append_term(&list->rows[i], out);
        while (list->rows[i].listing == LISTED_WITH_NEXT) {
            buffer_append_u8(out, ' ');
            append_term(&list->rows[++i], out);
        }
        struct buffer meaning = {0};
        option_list_append_meaning(list, i, &meaning);
        append_in_column(buffer_span(&meaning), out->size - line_start,
                         is_wide ? WIDE_HELP_COLUMN : NARROW_HELP_COLUMN, out);
        out->failed |= meaning.failed;
        buffer_free(&meaning);
    }
}
