// The state of the live view of `top`, and the drawing of it. top_view.c changes the state as keys
// are pressed. The view borrows the watch and owns its buffers. It is for the main thread.
#pragma once

#include "cli/top/top_table.h"
#include "cli/top/top_watch.h"

enum view_mode {
    VIEW_TABLE,
    VIEW_FILTER, // the table, while a filter is typed
    VIEW_PAGE
};

struct view {
    struct watch *watch;
    enum view_mode mode;
    bool is_paused;
    bool is_final; // the process has gone, and its last records are reviewed
    bool wants_quit;
    char filter[128];
    struct buffer message; // safe text in place of the status line, until the next key

    struct top_table table;
    uint64_t selected_site; // a site_row_key, or 0 to select the first row
    size_t selected;
    size_t first_row;
    size_t room; // the rows, or the lines of the page, that fit

    struct buffer page;
    struct buffer wrapped_page;
    size_t wrapped_width;
    size_t first_line;
};

// Draws the whole screen, and brings the scroll positions within bounds. Returns false if memory
// runs out.
bool view_draw(struct view *view);
// Adds a percentage to the message that is on the screen.
void view_draw_progress(int percent);
