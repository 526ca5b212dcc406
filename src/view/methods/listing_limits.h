// Limits how much of a body is listed. A listing is built in memory, and can be thousands of times
// larger than the body, since every use of a token repeats the token's text.
#pragma once

#include "analysis/il/token_table.h"

enum {
    SHOW_MOST_LINES = 200000 // in each list
};

#define LISTED_CUT_NOTE "The listing is cut off here, at the limit of 200,000 lines."
#define LISTED_CUT_SUMMARY "A list is cut off at the limit of 200,000 lines."

// The leading part of each list that fits the limit. The spans point into the body.
struct listed_body {
    struct span il, locals, clauses;
    size_t left_out; // instructions, locals and clauses
};

struct listed_body listed_body_of(const struct record_body *body, const struct token_table *tokens,
                                  size_t most_lines);

// Subtracts one line from `room`, or several for a long text. False if they do not fit; `room` is
// then 0, so every later call fails too.
bool listed_take(size_t *room, size_t text_bytes);
