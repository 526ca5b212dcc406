// Draws on the terminal and reads keys for `top`, through ncurses. There is one terminal, and only
// the main thread may use it.
//
// Text must be UTF-8 that is already escaped for a terminal, and may hold the sequences of
// screen_style. Where the locale is not UTF-8 it is drawn in ASCII, column for column.
#pragma once

#include "base/buffer.h"

// Text attributes, which may be combined.
enum ink {
    INK_PLAIN = 0,
    INK_STRONG = 1 << 0,
    INK_FAINT = 1 << 1,
    INK_INVERSE = 1 << 2,
    INK_RED = 1 << 3,
    INK_YELLOW = 1 << 4,
};

// A key that is not listed here is given as its byte.
enum press {
    PRESS_NONE = 0,
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_ERASE = 127,
    PRESS_UP = 256,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_OTHER, // also a change of size
    PRESS_HANG_UP,
};

// False, with nothing changed, if the terminal's type is unknown or has no cursor to move.
bool terminal_open(void);
void terminal_close(void);

size_t terminal_width(void);
size_t terminal_height(void);
// Waits for a key. Returns PRESS_NONE if the time ran out, or a signal interrupted the wait.
int terminal_wait(int timeout_ms);

void terminal_erase(void);
// Cuts the text at the edge. In inverse, the rest of the line is filled.
void terminal_draw(size_t line, size_t column, struct span text, unsigned ink);
void terminal_show(void);
// Paints everything again at the next terminal_show, in case others wrote to the terminal.
void terminal_repaint(void);

// Appends the text with its long lines broken, each continued under its own indentation.
void terminal_wrap(struct span text, size_t width, struct buffer *out);
