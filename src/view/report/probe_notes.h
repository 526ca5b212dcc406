// What the text and the JSON of probes both say about a row: whether it has figures, the notes on
// them, and advice.
#pragma once

#include "analysis/probes/probes.h"
#include "analysis/probes/statuses.h"

// A caveat on a row's figures.
struct probe_note {
    uint64_t gap;      // the bit of enum probe_gap that calls for it, if any
    const char *word;  // stands for that gap in JSON
    const char *label; // follows the method's name in text; NULL if it concerns every row
    const char *sentence;
};

enum {
    PROBE_NOTE_COUNT = 13
};

extern const struct probe_note probe_notes[PROBE_NOTE_COUNT];
// Said once of the rows for which probe_row_has_faint_doubt holds.
extern const char probe_faint_doubt[];

// A bit for each of `probe_notes` that applies.
unsigned probe_row_notes(const struct probe_row *row);
// The same, without the notes that the explanation of a row without calls has said already.
unsigned probe_row_further_notes(const struct probe_row *row);
// Whether no call since the probe was placed can have gone uncounted.
bool probe_row_counts_all_calls(const struct probe_row *row);
// Whether an inlined copy cannot be ruled out, though nothing points to one. That earns no note.
bool probe_row_has_faint_doubt(const struct probe_row *row);
// The methods to probe in this one's place, one to a line. Empty unless it may have been inlined.
struct span probe_row_substitutes(const struct probe_row *row);
// Appends a sentence that names them, not yet escaped; nothing if there are none.
void probe_row_suggest(const struct probe_row *row, struct buffer *out);
struct explanation probe_row_explain(const struct probe_row *row);
bool probe_row_is_counted(const struct probe_row *row);
bool probe_row_is_timed(const struct probe_row *row);
// Appends advice that is not yet escaped; nothing if there is none.
void probe_row_advise(const struct probe_row *row, struct buffer *out);
// Reads the next argument of a slow call. False at the end.
bool slow_argument_next(struct reader *arguments, struct slow_argument *argument);
