// Turns what is wrong with a recording's files into a survey's warnings and its gap.
//
// The survey keeps copies of all texts, and notes a failed allocation in its `out_of_memory`.
#pragma once

#include "analysis/read/survey.h"

// Warns of the folders that are not read. Sets the gap if a whole process is missing.
void survey_note_recording(struct survey *survey, const struct recording *recording);
// Adds the asides of one process: a warning about stray segments, and `trouble` unless that is
// NULL. No aside is added twice, so a reader that follows a process may call this after each poll.
void survey_note_asides(struct survey *survey, uint64_t pid, const struct cursor_health *health,
                        const char *trouble);
// Call this once, after the last record of a process. It warns of records that are lost or
// unreadable, sets the gap for them, and adds the summary's figures to the survey's.
void survey_end_process(struct survey *survey, struct process_summary *summary,
                        const struct cursor_health *health);

// Whether the records of the process stop without an end record, and nothing shows whether the
// process was killed or its files were cut short.
bool survey_lacks_end(const struct process_summary *summary, const struct cursor_health *health);
// Whether a segment is cut short. One that a running process is still writing does not count.
bool survey_is_cut(const struct process_summary *summary, const struct cursor_health *health);
