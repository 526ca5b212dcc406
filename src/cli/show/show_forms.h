// The two forms of `show`.
#pragma once

#include "cli/show/show_subject.h"

struct showing {
    const struct subject *subject;
    uint64_t address; // the one that was asked for, or 0
    uint64_t other_matches;
    bool full; // no frames are folded
};

void show_as_json(const struct showing *showing, struct buffer *out);
void show_as_text(const struct showing *showing, struct screen *screen);

// Parts of the JSON. The first adds `il`, `calls`, `strings`, `locals` and `clauses`.
void show_add_il_json(const struct subject *subject, json_t *object);
json_t *show_diagnosis_json(const struct subject *subject);

// Parts of the text.
void show_heading(struct screen *screen, const char *title);
// Prints nothing for NULL.
void show_note(struct screen *screen, const char *note);
void show_stack(const struct showing *showing, const char *title, uint64_t id,
                struct screen *screen);
void show_body(const struct showing *showing, struct screen *screen);
