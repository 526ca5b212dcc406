#include "cli/top/top_draw.h"

#include "cli/common/text_width.h"
#include "cli/top/top_header.h"
#include "cli/top/top_terminal.h"

#include <stdio.h>

enum {
    MOST_WARNING_LINES = 4,
    // A window with few lines leaves these parts out, to keep room for the table.
    LEAST_HEIGHT_FOR_KEYS = 4,
    LEAST_HEIGHT_FOR_STATUS = 7,
    LEAST_HEIGHT_FOR_TOTALS = 10,
    LEAST_HEIGHT_FOR_WARNINGS = 14,
};

struct hint {
    const char *key;
    const char *action;
    size_t least_width; // of a window that shows it
};

static void put(size_t line, struct buffer *text, unsigned ink)
{
    terminal_draw(line, 0, buffer_span(text), ink);
    buffer_truncate(text, 0);
}

// The text is a row of facts with three spaces between them. If it is too wide, whole facts are
// dropped from its end, because a figure that is cut short would mislead.
static void put_facts(size_t line, struct buffer *text, unsigned ink)
{
    for (size_t end = text->size; end > 3 && text_width(buffer_span(text)) > terminal_width();
         end--) {
        if (end <= text->size && memcmp(text->data + end - 3, "   ", 3) == 0)
            buffer_truncate(text, end - 3);
    }
    put(line, text, ink);
}

static size_t count_lines(struct span text)
{
    size_t count = 0;
    for (; text.size; count++)
        (void)span_take_until(&text, '\n');
    return count;
}

static void draw_at_right(size_t line, const char *text, unsigned ink)
{
    size_t width = strlen(text);
    terminal_draw(line, terminal_width() > width ? terminal_width() - width : 0, span_of(text),
                  ink);
}

static void draw_title(const struct view *view, struct buffer *text)
{
    top_header_process(view->watch, text);
    put_facts(0, text, INK_STRONG);
    if (view->watch->state == ATTACHMENT_PROCESS_ENDED)
        draw_at_right(0, " PROCESS ENDED ", INK_STRONG | INK_INVERSE | INK_RED);
    else if (view->watch->state == ATTACHMENT_BROKEN)
        draw_at_right(0, " DISCONNECTED ", INK_STRONG | INK_INVERSE | INK_RED);
    else if (view->is_paused)
        draw_at_right(0, " PAUSED ", INK_STRONG | INK_INVERSE | INK_YELLOW);
}

static size_t draw_warnings(const struct watch *watch, size_t line, struct buffer *text)
{
    if (watch->state == ATTACHMENT_BROKEN) {
        text_append_safe_lines(text, span_of(watch->breakage.message));
        buffer_append_u8(text, '\n');
    }
    for (size_t i = 0; watch_warning(watch, i); i++) {
        text_append_safe_lines(text, span_of(watch_warning(watch, i)));
        buffer_append_u8(text, '\n');
    }
    struct buffer wrapped = {0};
    terminal_wrap(buffer_span(text), terminal_width(), &wrapped);
    buffer_truncate(text, 0);
    struct span rest = buffer_span(&wrapped);
    for (size_t shown = 1; rest.size && shown <= MOST_WARNING_LINES; shown++) {
        struct span next = span_take_until(&rest, '\n');
        if (rest.size && shown == MOST_WARNING_LINES)
            next = span_of("… The rest is printed when you quit.");
        terminal_draw(line++, 0, next, INK_YELLOW);
    }
    buffer_free(&wrapped);
    return line;
}

// Returns the first line below the header.
static size_t draw_header(const struct view *view, struct buffer *text)
{
    size_t height = terminal_height();
    if (height < LEAST_HEIGHT_FOR_KEYS)
        return 0;
    draw_title(view, text);
    if (height < LEAST_HEIGHT_FOR_TOTALS)
        return 1;
    top_header_totals(view->watch, text);
    put_facts(1, text, INK_PLAIN);
    top_header_memory(view->watch, text);
    put_facts(2, text, INK_PLAIN);
    return height < LEAST_HEIGHT_FOR_WARNINGS ? 3 : draw_warnings(view->watch, 3, text) + 1;
}

static void scroll_table(struct view *view)
{
    size_t count = top_table_count(&view->table);
    if (view->first_row + view->room > count)
        view->first_row = count > view->room ? count - view->room : 0;
    if (view->selected < view->first_row)
        view->first_row = view->selected;
    if (view->selected >= view->first_row + view->room)
        view->first_row = view->selected + 1 - view->room;
}

static void draw_row(const struct view *view, size_t index, size_t line, struct buffer *text)
{
    const struct top_entry *entry = top_table_entry(&view->table, index);
    top_table_row(&view->table, entry, text);
    if (view->table.widths[TOP_VERDICT]) {
        unsigned ink = site_row_is(entry->row, FINDING_IS_GRAVE) ? INK_RED : INK_YELLOW;
        size_t label = text->size < TOP_VERDICT_WIDTH ? text->size : TOP_VERDICT_WIDTH;
        terminal_draw(line, 0, (struct span){text->data, label}, INK_STRONG | ink);
        terminal_draw(line, label, (struct span){text->data + label, text->size - label},
                      index == view->selected ? INK_INVERSE : INK_PLAIN);
        buffer_truncate(text, 0);
    } else {
        put(line, text, index == view->selected ? INK_INVERSE : INK_PLAIN);
    }
}

static void draw_table(struct view *view, size_t line, size_t end, struct buffer *text)
{
    struct top_table *table = &view->table;
    top_table_fit(table, terminal_width());
    if (line + 1 < end) {
        top_table_heading(table, text);
        put(line++, text, INK_STRONG);
    }
    view->room = end > line ? end - line : 1;
    scroll_table(view);
    size_t count = top_table_count(table);
    for (size_t i = view->first_row; i < count && line < end; i++)
        draw_row(view, i, line++, text);
    if (!count)
        terminal_draw(line, 0,
                      span_of(*view->filter ? "No site matches the filter."
                                            : "No code has been generated so far."),
                      INK_FAINT);
}

static void draw_page(struct view *view, size_t line, size_t end)
{
    if (view->wrapped_width != terminal_width()) {
        view->wrapped_width = terminal_width();
        buffer_clear(&view->wrapped_page);
        terminal_wrap(buffer_span(&view->page), view->wrapped_width, &view->wrapped_page);
    }
    struct span rest = buffer_span(&view->wrapped_page);
    size_t count = count_lines(rest);
    view->room = end > line ? end - line : 1;
    size_t last_start = count > view->room ? count - view->room : 0;
    if (view->first_line > last_start)
        view->first_line = last_start;
    for (size_t i = 0; rest.size && line < end; i++) {
        struct span next = span_take_until(&rest, '\n');
        if (i >= view->first_line)
            terminal_draw(line++, 0, next, INK_PLAIN);
    }
}

static void append_filter(const struct view *view, struct buffer *text)
{
    buffer_append_u8(text, '/');
    text_append_safe(text, span_of(view->filter));
}

static void draw_status(const struct view *view, size_t line, struct buffer *text)
{
    size_t count = top_table_count(&view->table);
    if (view->mode == VIEW_FILTER) {
        append_filter(view, text);
        buffer_append_u8(text, '_');
        put(line, text, INK_STRONG);
        return;
    }
    if (view->message.size) {
        terminal_draw(line, 0, buffer_span(&view->message), INK_STRONG);
        return;
    }
    if (view->mode == VIEW_PAGE) {
        size_t lines = count_lines(buffer_span(&view->wrapped_page));
        size_t last = view->first_line + view->room;
        buffer_printf(text, "lines %zu-%zu of %zu", view->first_line + 1,
                      last < lines ? last : lines, lines);
        put(line, text, INK_FAINT);
        return;
    }
    struct buffer whole = {0};
    if (*view->filter) {
        append_filter(view, &whole);
        buffer_append_text(&whole, "  ");
    }
    if (count) {
        buffer_printf(&whole, "%zu of %zu: ", view->selected + 1, count);
        top_describe_site(top_table_entry(&view->table, view->selected)->row, &whole);
    }
    text_append_shortened(text, buffer_span(&whole), terminal_width());
    buffer_free(&whole);
    put(line, text, INK_FAINT);
}

static void draw_keys(const struct view *view, size_t line)
{
    const struct hint hints[][8] = {
        [VIEW_TABLE] = {{"j/k", "move", 79},
                        {"Enter", "details", 22},
                        {"s", "sort", 30},
                        {"r", "reverse", 100},
                        {"/", "filter", 40},
                        {"Space", view->is_paused ? "resume" : "pause", 54},
                        {"g", "collect", 65},
                        {"q", "quit", 0}},
        [VIEW_FILTER] = {{"Enter", "keep", 0}, {"Esc", "clear", 0}},
        [VIEW_PAGE] = {{"j/k", "scroll", 30},
                       {"PgUp/PgDn", "page", 46},
                       {"Esc", "back", 0},
                       {"q", "quit", 0}},
    };
    size_t column = 0;
    for (size_t i = 0; i < COUNT_OF(hints[0]) && hints[view->mode][i].key; i++) {
        const struct hint *hint = &hints[view->mode][i];
        if (terminal_width() < hint->least_width)
            continue;
        terminal_draw(line, column, span_of(hint->key), INK_STRONG);
        column += strlen(hint->key) + 1;
        terminal_draw(line, column, span_of(hint->action), INK_PLAIN);
        column += strlen(hint->action) + 2;
    }
}

bool view_draw(struct view *view)
{
    struct buffer text = {0};
    size_t height = terminal_height();
    bool has_keys = height >= LEAST_HEIGHT_FOR_KEYS;
    bool has_status = height >= LEAST_HEIGHT_FOR_STATUS;
    size_t end = height - has_keys - has_status;
    terminal_erase();
    if (view->mode != VIEW_PAGE) {
        draw_table(view, draw_header(view, &text), end, &text);
    } else if (height >= LEAST_HEIGHT_FOR_TOTALS) {
        draw_title(view, &text);
        draw_page(view, 2, end);
    } else {
        draw_page(view, 0, end);
    }
    bool is_urgent = view->mode == VIEW_FILTER || view->message.size;
    if (has_status || (has_keys && is_urgent))
        draw_status(view, end, &text);
    if (has_status || (has_keys && !is_urgent))
        draw_keys(view, height - 1);
    terminal_show();
    bool is_whole = !text.failed && !view->page.failed && !view->wrapped_page.failed;
    buffer_free(&text);
    return is_whole;
}

void view_draw_progress(int percent)
{
    char text[16];
    (void)snprintf(text, sizeof text, " %3d%%", percent);
    size_t height = terminal_height();
    draw_at_right(height - (height >= LEAST_HEIGHT_FOR_STATUS ? 2 : 1), text, INK_STRONG);
    terminal_show();
}
