// What an output that is made to be shared may see of a recording. The page, the exports and diff's
// Markdown read compilations, bodies and findings through these, which leave out string literals
// and regex patterns unless `with_strings` is set. Stacks and sites need no such care, because the
// runtime leaves the frames of dynamic methods out of a stack.
#pragma once

#include "analysis/findings/findings.h"

// The event's compilation, without its pattern, also where that ends its name.
struct record_compilation shared_compilation(const struct event *event, bool with_strings);

// The row with "(left out)" for its pattern, so that a finding's evidence still reads as a
// sentence.
struct site_row shared_site_row(const struct site_row *row, bool with_strings);

struct shared_body {
    // NULL if none was recorded. Its string tokens are marked TOKEN_WITHHELD and have no text.
    const struct record_body *body;
    bool hides_code;     // its machine code was taken out, since that may hold a literal
    bool spells_pattern; // its IL is a regex's: list what it calls, but do not show it

    struct record_body copy;
    struct buffer tokens, call_targets;
};

// The body of the event's compilation, which lasts as long as the event. False when memory runs
// out. It must not move, and must be closed in either case.
bool shared_body_open(struct shared_body *shared, const struct event *event, bool with_strings);
void shared_body_close(struct shared_body *shared);
