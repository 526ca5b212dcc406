// The table of `top` as lines of escaped text, for a terminal or for a stream. A table owns its
// entries, which point to the follower's rows.
#pragma once

#include "analysis/report/follower.h"
#include "view/units.h"

enum top_column {
    TOP_VERDICT,
    TOP_SITE,
    TOP_RATE,
    TOP_JIT_RATE,
    TOP_JIT,
    TOP_COMPILED,
    TOP_LIVE,
    TOP_LIVE_CODE,
    TOP_GENERATOR,
    TOP_COLUMNS
};

enum {
    TOP_VERDICT_WIDTH = 8
};

struct top_entry {
    const struct site_row *row; // lasts until the next review
    struct pace pace;
};

// Zeroed memory is an empty table, with the gravest verdict first.
struct top_table {
    enum top_column order;
    bool is_reversed;
    bool marks_order; // in the heading
    struct buffer entries;
    size_t widths[TOP_COLUMNS]; // each with the gap before it; 0 if the column does not fit
};

// Lists the reviewed sites that match the pattern, in order. False when memory runs out.
bool top_table_fill(struct top_table *table, const struct follower *follower, const char *filter);
void top_table_fit(struct top_table *table, size_t width);
void top_table_free(struct top_table *table);

size_t top_table_count(const struct top_table *table);
const struct top_entry *top_table_entry(const struct top_table *table, size_t index);

// These append one line, without a newline.
void top_table_heading(const struct top_table *table, struct buffer *out);
void top_table_row(const struct top_table *table, const struct top_entry *entry,
                   struct buffer *out);
// The method, file and line in full, and the generator.
void top_describe_site(const struct site_row *row, struct buffer *out);

struct figure top_rate(double per_second);
