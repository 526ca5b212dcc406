// Writes a diff as text, Markdown or JSON, and holds the wording that the three share. The text and
// the JSON are for the recordings' owner; the Markdown is made to be posted.
#pragma once

#include "analysis/report/diff.h"
#include "cli/common/screen.h"
#include "view/audience.h"
#include "view/units.h"

void diff_as_text(const struct diff *diff, struct screen *screen);
void diff_as_markdown(const struct diff *diff, enum audience audience, struct buffer *out);
void diff_as_json(const struct diff *diff, struct buffer *out);

extern const char *const measure_titles[MEASURE_COUNT];

struct figure diff_amount(enum measure measure, uint64_t amount);
// "+2,000", "0", or "noise" for a small change in time.
struct figure diff_delta(enum measure measure, uint64_t a, uint64_t b);
// "+12%", or nothing if there is no change to speak of, or nothing to compare it to.
struct figure diff_share(enum measure measure, uint64_t a, uint64_t b);

// How many of the rows are worth showing.
size_t diff_count_changed(const struct buffer *rows);
bool diff_row_has_changed(const struct diff_row *row);

// These two hold no text from the recorded program.
const char *diff_verdict_label(const struct diff *diff);
void diff_append_reasons(const struct diff *diff, struct buffer *out);

// These append text that is not yet escaped.
void diff_append_site(const struct origin *origin, struct buffer *out);
void diff_append_row_name(const struct diff_row *row, struct buffer *out);
// Appends the warnings, each followed by a zero byte.
void diff_append_warnings(const struct diff *diff, struct buffer *out);
