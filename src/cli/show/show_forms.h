// Writes a subject as the text or the JSON of `show`. `top` uses the text too.
#pragma once

#include "cli/common/screen.h"
#include "cli/show/show_subject.h"

struct showing {
    const struct subject *subject;
    uint64_t address; // the address that the user asked for, or 0
    uint64_t other_matches;
    bool full; // no frames are folded
};

void show_as_json(const struct showing *showing, struct buffer *out);
void show_as_text(const struct showing *showing, struct screen *screen);

json_t *show_inlining_json(const struct showing *showing);

// These are parts of the text.
void show_inlining(const struct showing *showing, struct screen *screen);
void show_stack(const struct showing *showing, const char *title, uint64_t id,
                struct screen *screen);
void show_body(const struct showing *showing, struct screen *screen);
