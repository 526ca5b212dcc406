// A process reader offers one process's records to reducers while the process is still writing
// them. It is the live counterpart of a pass, which reads a whole recording once.
//
// It owns its cursor, its sites, a survey of the one process, and copies of the process and the
// selection. Reducers run on the calling thread.
#pragma once

#include "analysis/read/pass.h"
#include "analysis/read/survey_health.h"

// A zeroed struct is safe to close. An open reader points into itself, so it must not be moved.
struct process_reader {
    struct recorded_process process;
    struct selection selection;
    struct survey survey;
    struct process_summary *summary;
    struct cursor *cursor;
    struct sites *sites;
};

// Fails only for lack of memory. Close the reader even if this fails.
bool process_reader_open(struct process_reader *reader, const struct recorded_process *process,
                         const struct selection *selection, enum cursor_bodies bodies);
void process_reader_close(struct process_reader *reader);

// Offers the records that have been written since the last call. Unless `allowance` is NULL, it is
// the most records to read, and is reduced by the number that were read.
enum reduction process_reader_poll(struct process_reader *reader, const struct reducer *reducers,
                                   size_t count, size_t *allowance);
// Offers all remaining records of a process that has ended, including its unfinished compilations.
enum reduction process_reader_drain(struct process_reader *reader, const struct reducer *reducers,
                                    size_t count);

// Adds to `survey` the asides (see struct warning) that the reading has met so far.
void process_reader_note_asides(const struct process_reader *reader, struct survey *survey);

// Returns an event that has no record, and whose time is the end of the records read so far.
struct event process_reader_event(const struct process_reader *reader);
