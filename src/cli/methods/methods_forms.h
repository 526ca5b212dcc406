// A row of `methods` as text.
#pragma once

#include "cli/common/screen.h"
#include "view/methods/method_row.h"

// Rows are printed as they come, so the columns are settled beforehand.
struct method_columns {
    int id_width;
    bool has_pid;
    bool has_tier;
    bool has_reason;
};

struct method_columns methods_columns(const struct survey *survey,
                                      const struct recording *recording);
void methods_heading(const struct method_columns *columns, struct screen *screen);
void methods_row_as_text(const struct method_row *row, const struct method_columns *columns,
                         bool with_stacks, struct screen *screen);
