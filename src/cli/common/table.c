#include "cli/common/table.h"

#include "cli/common/text_width.h"

enum {
    WIDEST_TABLE = 100,
    INDENT = 2
};

static const size_t figure_widths[TABLE_FIGURES] = {11, 9, 9, 9};

static size_t name_width(const struct screen *screen)
{
    size_t width = screen->width < WIDEST_TABLE ? screen->width : WIDEST_TABLE;
    for (size_t i = 0; i < TABLE_FIGURES; i++)
        width -= figure_widths[i];
    return width;
}

void table_figure(struct screen *screen, const char *figure, size_t width)
{
    size_t taken = text_width(span_of(figure));
    text_append_spaces(&screen->text, taken < width ? width - taken : 1);
    buffer_append_text(&screen->text, figure);
}

static void append_figures(struct screen *screen, size_t column,
                           const char *const figures[TABLE_FIGURES])
{
    size_t edge = name_width(screen);
    for (size_t i = 0; i < TABLE_FIGURES; i++) {
        edge += figure_widths[i];
        if (figures[i]) {
            table_figure(screen, figures[i], edge > column ? edge - column : 0);
            column = edge;
        }
    }
}

void table_heading(struct screen *screen, const char *title,
                   const char *const figures[TABLE_FIGURES])
{
    buffer_append_u8(&screen->text, '\n');
    screen_style(screen, STYLE_STRONG);
    buffer_append_text(&screen->text, title);
    screen_style(screen, STYLE_PLAIN);
    screen_style(screen, STYLE_FAINT);
    append_figures(screen, text_width(span_of(title)), figures);
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

void table_row(struct screen *screen, struct span name, const char *note,
               const char *const figures[TABLE_FIGURES])
{
    struct buffer *text = &screen->text;
    size_t column = INDENT + (note ? text_width(span_of(note)) + 1 : 0);
    text_append_spaces(text, INDENT);
    size_t start = text->size;
    screen_name(screen, name, name_width(screen) > column ? name_width(screen) - column : 0);
    if (text->failed)
        return;
    column += text_width((struct span){text->data + start, text->size - start});
    if (note) {
        screen_style(screen, STYLE_FAINT);
        buffer_printf(text, " %s", note);
        screen_style(screen, STYLE_PLAIN);
    }
    append_figures(screen, column, figures);
    buffer_append_u8(text, '\n');
}
