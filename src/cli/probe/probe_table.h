// What the live and the final text of probes share. The table puts its figures first, so that the
// names after them need not be shortened.
#pragma once

#include "cli/probe/probe_forms.h"

struct probe_page {
    const struct probes *probes;
    struct screen *screen;
    size_t most_rows; // of each list
    bool is_live;
};

// The method with its parameters, and its process if there are several.
void probe_page_name(const struct probe_page *page, const struct probe_row *row, size_t width);
// Says how many rows of a list of `count` were not shown, if any.
void probe_page_more(const struct probe_page *page, size_t count);
// Ends a row with the labels of its notes, which it returns. Below the row, at `indent`, it names
// what to probe instead.
unsigned probe_page_end_row(const struct probe_page *page, const struct probe_row *row,
                            size_t indent);
// The methods that were called. Returns the notes of the rows that it showed.
unsigned probe_page_table(const struct probe_page *page);
