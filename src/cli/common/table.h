// Rows of a name followed by figures. Every table has the same columns, so that they line up.
#pragma once

#include "cli/common/screen.h"

enum {
    TABLE_FIGURES = 4
};

// A NULL figure leaves its column blank.
void table_heading(struct screen *screen, const char *title,
                   const char *const figures[TABLE_FIGURES]);
// The name is escaped and shortened to fit. `note` follows it, unless it is NULL.
void table_row(struct screen *screen, struct span name, const char *note,
               const char *const figures[TABLE_FIGURES]);

// Appends a figure, aligned to the right of a column.
void table_figure(struct screen *screen, const char *figure, size_t width);
