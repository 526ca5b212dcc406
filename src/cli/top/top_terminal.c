#include "cli/top/top_terminal.h"

#include "cli/common/screen.h"
#include "cli/common/text_width.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

enum {
    PAIR_RED = 1,
    PAIR_YELLOW,
    ESCAPE_DELAY_MS = 50,
    ESCAPE = 27
};

static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

static struct {
    SCREEN *screen;
    bool is_utf8;
    bool has_colour;
    struct sigaction before_crashes[COUNT_OF(crashes)];
} terminal;

// endwin is not safe in a signal handler. But the process is crashing anyway, and without it the
// user's terminal would be left unusable.
static void restore_and_crash(int signal)
{
    (void)endwin();
    (void)raise(signal);
}

static void begin_colours(void)
{
    terminal.has_colour = screen_open(stdout).has_colour && has_colors() && start_color() == OK;
    if (!terminal.has_colour)
        return;
    short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    (void)init_pair(PAIR_RED, COLOR_RED, background);
    (void)init_pair(PAIR_YELLOW, COLOR_YELLOW, background);
}

bool terminal_open(void)
{
    terminal.is_utf8 = setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    // For any other encoding, libc would load a converter that was built for the system's own libc.
    if (!terminal.is_utf8)
        (void)setlocale(LC_CTYPE, "C");
    // If these variables are set, ncurses keeps to their size even after the window is resized.
    (void)unsetenv("LINES");
    (void)unsetenv("COLUMNS");
    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_close();
        return false;
    }
    const struct sigaction action = {.sa_handler = restore_and_crash,
                                     .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        (void)sigaction(crashes[i], &action, &terminal.before_crashes[i]);
    (void)cbreak();
    (void)noecho();
    (void)keypad(stdscr, true);
    (void)nodelay(stdscr, true);
    (void)set_escdelay(ESCAPE_DELAY_MS);
    (void)curs_set(0);
    begin_colours();
    return true;
}

void terminal_close(void)
{
    if (terminal.screen) {
        (void)endwin();
        for (size_t i = 0; i < COUNT_OF(crashes); i++)
            (void)sigaction(crashes[i], &terminal.before_crashes[i], NULL);
        // The handlers that ncurses installed would use the screen after it is gone.
        (void)signal(SIGTSTP, SIG_DFL);
        (void)signal(SIGWINCH, SIG_DFL);
        delscreen(terminal.screen);
    }
    terminal.screen = NULL;
    (void)setlocale(LC_CTYPE, "C");
}

size_t terminal_width(void)
{
    return (size_t)getmaxx(stdscr);
}

size_t terminal_height(void)
{
    return (size_t)getmaxy(stdscr);
}

static int press_of(int key)
{
    static const int presses[][2] = {
        {ERR, PRESS_NONE},          {'\r', PRESS_ENTER},          {KEY_ENTER, PRESS_ENTER},
        {'\b', PRESS_ERASE},        {KEY_BACKSPACE, PRESS_ERASE}, {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},     {KEY_LEFT, PRESS_LEFT},       {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
    };
    for (size_t i = 0; i < COUNT_OF(presses); i++)
        if (presses[i][0] == key)
            return presses[i][1];
    return key <= UINT8_MAX ? key : PRESS_OTHER;
}

int terminal_wait(int timeout_ms)
{
    int key = getch();
    if (key != ERR)
        return press_of(key);
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, timeout_ms) > 0 && input.revents & (POLLHUP | POLLERR | POLLNVAL))
        return PRESS_HANG_UP;
    return press_of(getch());
}

void terminal_erase(void)
{
    (void)erase();
}

void terminal_show(void)
{
    (void)refresh();
}

void terminal_repaint(void)
{
    (void)clearok(curscr, true);
}

static void take_ink(unsigned ink)
{
    attr_t attributes = (ink & INK_STRONG ? A_BOLD : 0) | (ink & INK_FAINT ? A_DIM : 0) |
                        (ink & INK_INVERSE ? A_REVERSE : 0);
    short pair = ink & INK_RED ? PAIR_RED : PAIR_YELLOW;
    if (!terminal.has_colour || !(ink & (INK_RED | INK_YELLOW)))
        pair = 0;
    (void)attr_set(attributes, pair, NULL);
}

// A piece is one UTF-8 character, or one escape sequence that sets a style.
static struct span piece_at(struct span text, size_t offset)
{
    size_t end = offset + 1;
    if (text.data[offset] == ESCAPE)
        while (end < text.size && text.data[end - 1] != 'm')
            end++;
    while (end < text.size && (text.data[end] & 0xC0) == 0x80)
        end++;
    return (struct span){text.data + offset, end - offset};
}

static size_t piece_width(struct span piece)
{
    return piece.data[0] == ESCAPE ? 0 : text_width(piece);
}

static unsigned ink_of_style(struct span sequence)
{
    if (span_is(sequence, "\033[0m"))
        return INK_PLAIN;
    if (span_is(sequence, "\033[2m"))
        return INK_FAINT;
    return span_is(sequence, "\033[1;31m") ? INK_STRONG | INK_RED : INK_STRONG;
}

static bool is_drawable(struct span piece)
{
    if (piece.size == 1)
        return piece.data[0] >= ' ' && piece.data[0] <= '~';
    wchar_t code = 0;
    mbstate_t state = {0};
    return terminal.is_utf8 &&
           mbrtowc(&code, (const char *)piece.data, piece.size, &state) == piece.size &&
           wcwidth(code) >= 0;
}

static void draw_piece(struct span piece, size_t width)
{
    static const char *const stand_ins[][2] = {{"µ", "u"}, {"…", "~"}, {"▼", "v"}, {"▲", "^"}};
    if (is_drawable(piece)) {
        (void)addnstr((const char *)piece.data, (int)piece.size);
        return;
    }
    const char *stand_in = "?";
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (span_is(piece, stand_ins[i][0]))
            stand_in = stand_ins[i][1];
    for (size_t i = 0; i < width; i++)
        (void)addstr(stand_in);
}

void terminal_draw(size_t line, size_t column, struct span text, unsigned ink)
{
    size_t edge = terminal_width();
    if (line >= terminal_height() || column >= edge)
        return;
    (void)move((int)line, (int)column);
    take_ink(ink);
    for (size_t offset = 0; offset < text.size && column < edge;) {
        struct span piece = piece_at(text, offset);
        size_t width = piece_width(piece);
        if (piece.data[0] == ESCAPE)
            take_ink(ink | ink_of_style(piece));
        else if (column + width <= edge)
            draw_piece(piece, width);
        else
            break;
        column += width;
        offset += piece.size;
    }
    for (; ink & INK_INVERSE && column < edge; column++)
        (void)addch(' ');
    take_ink(INK_PLAIN);
}

// Returns where to break the line so that it fits in `room` columns. That is at a space if there is
// one in the second half, and always after at least one piece.
static size_t break_of(struct span line, size_t start, size_t room)
{
    size_t space = 0;
    size_t column = 0;
    for (size_t offset = start; offset < line.size;) {
        struct span piece = piece_at(line, offset);
        if (piece.data[0] == ' ' && column > room / 2)
            space = offset;
        if (column && column + piece_width(piece) > room)
            return space ? space : offset;
        column += piece_width(piece);
        offset += piece.size;
    }
    return line.size;
}

static size_t indent_of(struct span line)
{
    size_t indent = 0;
    for (size_t offset = 0; offset < line.size;) {
        struct span piece = piece_at(line, offset);
        if (piece.data[0] != ESCAPE && piece.data[0] != ' ')
            break;
        indent += piece_width(piece);
        offset += piece.size;
    }
    return indent;
}

static void wrap_line(struct span line, size_t width, struct buffer *out)
{
    // A line of prose continues at its own indentation. Code, which is indented by more than two
    // columns, continues two columns further in.
    size_t indent = indent_of(line);
    indent += indent > 2 ? 2 : 0;
    indent = indent < width / 2 ? indent : 0;
    struct span style = {0};
    size_t start = 0;
    do {
        size_t end = break_of(line, start, start ? width - indent : width);
        buffer_append_span(out, style);
        text_append_spaces(out, start ? indent : 0);
        buffer_append(out, line.data + start, end - start);
        buffer_append_u8(out, '\n');
        for (; start < end; start++)
            if (line.data[start] == ESCAPE)
                style = piece_at(line, start);
        while (start < line.size && line.data[start] == ' ')
            start++;
    } while (start < line.size);
}

void terminal_wrap(struct span text, size_t width, struct buffer *out)
{
    while (text.size)
        wrap_line(span_take_until(&text, '\n'), width, out);
}
