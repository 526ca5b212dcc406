// The live view of `top`: its main loop, and what each key does. top_draw.c draws it.
#include "analysis/common/progress.h"
#include "base/text.h"
#include "cli/common/message.h"
#include "cli/top/top_draw.h"
#include "cli/top/top_forms.h"
#include "cli/top/top_page.h"
#include "cli/top/top_terminal.h"

#define CONTROL(letter) ((letter)&0x1F)

static void select_row(struct view *view, size_t index)
{
    size_t count = top_table_count(&view->table);
    if (!count)
        return;
    view->selected = index < count ? index : count - 1;
    view->selected_site = site_row_key(top_table_entry(&view->table, view->selected)->row);
}

// Refills the table and finds the selected site in it. If the filter hides that site, the site is
// still remembered, and is selected again when it comes back.
static bool arrange(struct view *view)
{
    if (!top_table_fill(&view->table, &view->watch->follower, view->filter))
        return false;
    view->selected = 0;
    for (size_t i = 0; i < top_table_count(&view->table); i++)
        if (site_row_key(top_table_entry(&view->table, i)->row) == view->selected_site)
            view->selected = i;
    return true;
}

// Returns false if the key is not one that moves. The new position may lie past the end.
static bool move_by_key(int key, size_t page, size_t *position)
{
    size_t step = key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN ? page : 1;
    if (key == PRESS_UP || key == 'k' || key == PRESS_PAGE_UP)
        *position -= step < *position ? step : *position;
    else if (key == PRESS_DOWN || key == 'j' || key == PRESS_PAGE_DOWN)
        *position += step;
    else if (key == PRESS_HOME || key == PRESS_END)
        *position = key == PRESS_HOME ? 0 : SIZE_MAX / 2;
    else
        return false;
    return true;
}

// Shows a message before slow work, during which keys are not read.
static void announce(struct view *view, const char *message)
{
    buffer_append_text(&view->message, message);
    (void)view_draw(view);
    buffer_clear(&view->message);
}

static void show_progress(int percent)
{
    if (percent != PROGRESS_DONE)
        view_draw_progress(percent);
}

static void open_page(struct view *view)
{
    if (!top_table_count(&view->table))
        return;
    select_row(view, view->selected);
    announce(view, "Reading the recording…");
    buffer_clear(&view->page);
    progress_watch(show_progress);
    top_page_compose(view->watch, top_table_entry(&view->table, view->selected)->row, &view->page);
    progress_watch(NULL);
    view->mode = VIEW_PAGE;
    view->wrapped_width = view->first_line = 0;
}

// The longest that forced collections may take. It is short, as the screen is frozen meanwhile.
enum {
    COLLECT_SECONDS = 10
};

static void collect(struct view *view)
{
    if (view->watch->state != ATTACHMENT_LIVE)
        return;
    announce(view, "Forcing full collections…");
    struct error error;
    if (attachment_collect(view->watch->attachment, COLLECT_SECONDS, NULL, &error))
        view->is_paused = false;
    else
        text_append_safe(&view->message, span_of(error.message));
}

static void sort_by(struct top_table *table, enum top_column column)
{
    table->is_reversed = table->order == column && !table->is_reversed;
    table->order = column;
}

// Passes over the columns that the window has no room for.
static void sort_by_next(struct top_table *table, unsigned step)
{
    unsigned column = table->order;
    do
        column = (column + step) % TOP_COLUMNS;
    while (!table->widths[column] && column != table->order);
    sort_by(table, (enum top_column)column);
}

static void press_to_sort(struct top_table *table, int key)
{
    static const char column_keys[TOP_COLUMNS] = {
        [TOP_VERDICT] = 'v', [TOP_SITE] = 'n', [TOP_RATE] = 'c', [TOP_JIT] = 't', [TOP_LIVE] = 'l',
    };
    const char *found = key <= '~' ? memchr(column_keys, key, sizeof column_keys) : NULL;
    if (found)
        sort_by(table, (enum top_column)(found - column_keys));
    else if (key == 's' || key == PRESS_RIGHT)
        sort_by_next(table, 1);
    else if (key == 'S' || key == PRESS_LEFT)
        sort_by_next(table, TOP_COLUMNS - 1);
    else if (key == 'r')
        table->is_reversed = !table->is_reversed;
}

static void press_in_table(struct view *view, int key)
{
    size_t position = view->selected;
    if (move_by_key(key, view->room, &position))
        select_row(view, position);
    else if (key == PRESS_ENTER)
        open_page(view);
    else if (key == '/')
        view->mode = VIEW_FILTER;
    else if (key == PRESS_ESCAPE)
        view->filter[0] = '\0';
    else if (key == ' ')
        view->is_paused = !view->is_paused;
    else if (key == 'g')
        collect(view);
    else
        press_to_sort(&view->table, key);
}

static void press_in_filter(struct view *view, int key)
{
    size_t size = strlen(view->filter);
    size_t position = view->selected;
    if (key == PRESS_ENTER || key == PRESS_ESCAPE)
        view->mode = VIEW_TABLE;
    if (key == PRESS_ESCAPE || key == CONTROL('u')) {
        size = 0;
    } else if (key == PRESS_ERASE) {
        while (size && (view->filter[--size] & 0xC0) == 0x80)
            continue;
    } else if (key >= ' ' && key <= UINT8_MAX) {
        if (size + 1 < sizeof view->filter)
            view->filter[size++] = (char)key;
    } else if (move_by_key(key, view->room, &position)) {
        select_row(view, position);
    }
    view->filter[size] = '\0';
}

static void press_in_page(struct view *view, int key)
{
    if (key == PRESS_ESCAPE || key == PRESS_LEFT || key == PRESS_ERASE)
        view->mode = VIEW_TABLE;
    else
        (void)move_by_key(key == ' ' ? PRESS_PAGE_DOWN : key, view->room, &view->first_line);
}

static void press(struct view *view, int key)
{
    buffer_clear(&view->message);
    if (key == PRESS_HANG_UP || (key == 'q' && view->mode != VIEW_FILTER))
        view->wants_quit = true;
    else if (key == CONTROL('l'))
        terminal_repaint();
    else if (view->mode == VIEW_TABLE)
        press_in_table(view, key);
    else if (view->mode == VIEW_FILTER)
        press_in_filter(view, key);
    else
        press_in_page(view, key);
}

static bool step(struct view *view, struct error *error)
{
    struct watch *watch = view->watch;
    int key = terminal_wait(watch_sleep_ms(watch));
    if (key != PRESS_NONE)
        press(view, key);
    enum attachment_state before = watch->state;
    if (!watch_pump(watch, error))
        return false;
    bool is_live = watch->state == ATTACHMENT_LIVE;
    bool reviews = !view->is_paused && !view->is_final && (!is_live || watch_review_is_due(watch));
    if (reviews) {
        view->is_final = !is_live;
        if (!watch_review(watch, error))
            return false;
    }
    bool has_changed = key != PRESS_NONE || reviews || watch->state != before;
    return !has_changed || (arrange(view) && view_draw(view)) || error_out_of_memory(error);
}

bool top_view(struct watch *watch, struct error *error)
{
    struct view view = {.watch = watch, .table.marks_order = true};
    bool done = (arrange(&view) && view_draw(&view)) || error_out_of_memory(error);
    while (done && !view.wants_quit && !watch_is_over(watch))
        done = step(&view, error);
    terminal_close();
    top_table_free(&view.table);
    buffer_free(&view.message);
    buffer_free(&view.page);
    buffer_free(&view.wrapped_page);
    if (!done || !watch_finish(watch, false, error) || !watch_review(watch, error))
        return false;
    for (size_t i = 0; watch_warning(watch, i); i++)
        cli_warn("%s", watch_warning(watch, i));
    return true;
}
