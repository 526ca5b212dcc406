// Collects text for a stream that may be a terminal, and knows that terminal's width and whether it
// has colours. A screen owns its text, and borrows the stream.
#pragma once

#include "base/buffer.h"

#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_ALARM
};

struct screen {
    FILE *out;
    struct buffer text; // not yet written
    size_t width;
    bool cuts_names; // to fit their columns; a file or a pipe gets them whole
    bool is_terminal;
    bool has_colour;
};

struct screen screen_open(FILE *out);
// Writes the text and frees it. False if memory had run out.
bool screen_close(struct screen *screen);

// The style applies to all text that is appended until the next call.
void screen_style(struct screen *screen, enum style style);
// Escapes the text, and appends it as indented lines that fit the screen.
void screen_paragraph(struct screen *screen, struct span text, size_t indent);
// Appends text from the recorded program: escaped, and shortened to the width.
void screen_name(struct screen *screen, struct span name, size_t width);
