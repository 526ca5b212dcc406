// The results of probes, as `probe` and the report print them.
#pragma once

#include "analysis/probes/probes.h"
#include "analysis/probes/statuses.h"
#include "cli/common/screen.h"

#include <jansson.h>

// Something to know about a row's figures. The table shows the mark, and a footnote.
struct probe_note {
    char mark;
    const char *sentence;
};

enum {
    PROBE_NOTE_COUNT = 11
};

extern const struct probe_note probe_notes[PROBE_NOTE_COUNT];

// A bit for each of `probe_notes` that applies.
unsigned probe_row_notes(const struct probe_row *row);
bool probe_row_is_counted(const struct probe_row *row);
bool probe_row_is_timed(const struct probe_row *row);
// Appends advice that is not yet escaped; nothing if there is none.
void probe_row_advise(const struct probe_row *row, struct buffer *out);
bool slow_argument_next(struct reader *arguments, struct slow_argument *argument);

// Adds `probes` and `rejit_errors`.
void probes_add_json(const struct probes *probes, json_t *object);
json_t *probes_failures_json(const struct probes *probes);
json_t *probes_unmatched_json(const struct probes *probes);

// Prints nothing if there are no probes and no errors. Each list has at most `most_rows`.
void probes_print(const struct probes *probes, size_t most_rows, struct screen *screen);
// Only the figures, in at most `most_rows` + 2 lines.
void probes_print_live(const struct probes *probes, size_t most_rows, struct screen *screen);
