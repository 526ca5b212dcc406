#include "cli/common/screen.h"

#include "cli/common/text_width.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 100,
    LEAST_WIDTH = 80,
    WIDEST_PARAGRAPH = 100
};

struct screen screen_open(FILE *out)
{
    struct screen screen = {.out = out, .width = USUAL_WIDTH, .is_terminal = isatty(fileno(out))};
    if (!screen.is_terminal)
        return screen;
    screen.cuts_names = true;
    struct winsize size = {0};
    if (ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col)
        screen.width = size.ws_col < LEAST_WIDTH ? LEAST_WIDTH : size.ws_col;
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    screen.has_colour = !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    return screen;
}

bool screen_close(struct screen *screen)
{
    bool whole = !screen->text.failed;
    if (whole && screen->text.size)
        (void)fwrite(screen->text.data, 1, screen->text.size, screen->out);
    buffer_free(&screen->text);
    return whole;
}

void screen_style(struct screen *screen, enum style style)
{
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "\033[0m",
        [STYLE_STRONG] = "\033[1m",
        [STYLE_FAINT] = "\033[2m",
        [STYLE_ALARM] = "\033[1;31m",
    };
    if (screen->has_colour)
        buffer_append_text(&screen->text, sequences[style]);
}

void screen_paragraph(struct screen *screen, struct span text, size_t indent)
{
    struct buffer escaped = {0};
    text_append_safe(&escaped, text);
    struct span safe = buffer_span(&escaped);
    size_t width = (screen->width < WIDEST_PARAGRAPH ? screen->width : WIDEST_PARAGRAPH) - indent;
    for (size_t start = 0; start < safe.size;) {
        size_t end = start;
        for (size_t i = start + 1; i <= safe.size; i++) {
            if (i < safe.size && safe.data[i] != ' ')
                continue;
            if (end > start && text_width((struct span){safe.data + start, i - start}) > width)
                break;
            end = i;
        }
        text_append_spaces(&screen->text, indent);
        buffer_append(&screen->text, safe.data + start, end - start);
        buffer_append_u8(&screen->text, '\n');
        start = end + 1;
    }
    screen->text.failed |= escaped.failed;
    buffer_free(&escaped);
}

void screen_name(struct screen *screen, struct span name, size_t width)
{
    char storage[256];
    struct buffer safe = buffer_in(storage, sizeof storage);
    text_append_safe(&safe, name);
    text_append_shortened(&screen->text, buffer_span(&safe), screen->cuts_names ? width : SIZE_MAX);
    screen->text.failed |= safe.failed;
    buffer_free(&safe);
}
