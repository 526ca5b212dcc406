// What the text and the JSON of probes both say about a row: whether it has figures, the notes on
// them, and advice.
#pragma once

#include "analysis/probes/probes.h"
#include "analysis/probes/statuses.h"

// A caveat on a row's figures. The table shows the mark, and a footnote the sentence.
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
// Reads the next argument of a slow call. False at the end.
bool slow_argument_next(struct reader *arguments, struct slow_argument *argument);
