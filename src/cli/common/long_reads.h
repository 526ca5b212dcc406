// What the reading commands tell the user about a large recording: their progress, and what the
// size cap dropped.
#pragma once

#include "analysis/read/survey.h"

// From now on, passes that take a while show on standard error, if that is a terminal.
void long_reads_show_progress(void);
// Appends a sentence about the rows and processes that were dropped, or nothing.
void long_reads_describe_dropped(const struct survey *survey, struct buffer *out);
// Prints that sentence on standard error.
void long_reads_note_dropped(const struct survey *survey);
