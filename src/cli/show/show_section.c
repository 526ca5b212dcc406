#include "cli/show/show_section.h"

void show_heading(struct screen *screen, const char *title)
{
    buffer_append_u8(&screen->text, '\n');
    screen_style(screen, STYLE_STRONG);
    buffer_append_text(&screen->text, title);
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

void show_note(struct screen *screen, const char *note)
{
    if (note)
        buffer_printf(&screen->text, "  %s\n", note);
}
