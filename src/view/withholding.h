// The rules for what each audience may see. Only src/view calls them; writers get the results.
//
// Each result points into what was passed in. Stacks and sites need no rule, because the agent
// records no pattern in the name of a dynamic method's frame.
#pragma once

#include "analysis/findings/site_row.h"
#include "view/audience.h"

// The types of record that a reducer may be offered. A type is closed to the public until it is
// listed there, so a new type that holds strings cannot leak.
record_mask visible_records(enum audience audience);

// A method's name, or a sentence that quotes one. The name of a regex's method may end in its
// pattern, which is cut off.
struct span visible_name(struct span name, enum audience audience);
// A value that is secret as a whole, such as a pattern. It is empty if withheld.
struct span visible_string(struct span string, enum audience audience);
// A command line as the process record holds it. The public sees the program without arguments.
struct span visible_command(struct span command, enum audience audience);

// These two change a copy that the caller has made.
void withhold_from_compilation(struct record_compilation *compiled, enum audience audience);
// The pattern becomes "(left out)", so that a finding's evidence still reads as a sentence.
void withhold_from_site_row(struct site_row *row, enum audience audience);

// Zeroed memory is safe to close.
struct visible_body {
    // NULL if none was recorded. A withheld string's token is marked TOKEN_WITHHELD, without text.
    const struct record_body *body;
    bool hides_code; // the machine code was taken out, since it may hold a literal
    bool hides_il;   // the IL was taken out too, since it spells a regex's pattern

    struct record_body copy;
    struct buffer tokens, call_targets;
};

// `recorded` is the event of the body's compilation, with nothing withheld. `body` may be NULL. The
// result must not move, and must be closed even after a failure. False when memory runs out.
bool visible_body_open(struct visible_body *visible, const struct event *recorded,
                       const struct record_body *body, enum audience audience);
void visible_body_close(struct visible_body *visible);
