// The two forms of a row of `methods`.
#pragma once

#include "analysis/pass.h"
#include "cli/screen.h"

#include <jansson.h>

struct method_row {
    const struct event *event; // of a compilation
    bool is_freed;
    uint64_t freed_ns;
    const struct record_body *body; // or NULL
    bool with_stack;
};

// Rows are printed as they come, so the columns are settled beforehand.
struct method_columns {
    int id_width;
    bool has_pid;
    bool has_tier;
};

struct method_columns methods_columns(const struct survey *survey,
                                      const struct recording *recording);
void methods_heading(const struct method_columns *columns, struct screen *screen);
void methods_row_as_text(const struct method_row *row, const struct method_columns *columns,
                         struct screen *screen);
json_t *methods_row_json(const struct method_row *row);
// A string of lower-case hex digits.
json_t *methods_bytes_json(struct span bytes);
