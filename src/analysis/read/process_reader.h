// Feeds reducers from one process while its records grow. A pass does that for whole recordings.
#pragma once

#include "analysis/read/pass.h"
#include "analysis/read/survey_health.h"

// Zeroed memory is safe to close. An open feed must not move.
struct process_reader {
    struct recorded_process process;
    struct selection selection;
    struct survey survey;
    struct process_summary *summary;
    struct cursor *cursor;
    struct sites *sites;
};

// Fails only for lack of memory, and must be closed even then.
bool process_reader_open(struct process_reader *reader, const struct recorded_process *process,
                         const struct selection *selection, enum cursor_bodies bodies);
void process_reader_close(struct process_reader *reader);

// Offers what has been written since the last call. `allowance`, unless NULL, limits the number of
// records, and is counted down.
enum reduction process_reader_poll(struct process_reader *reader, const struct reducer *reducers,
                                   size_t count, size_t *allowance);
// Offers all that is left of a process that has ended, its unfinished compilations too.
enum reduction process_reader_drain(struct process_reader *reader, const struct reducer *reducers,
                                    size_t count);

// Warns `survey` of what the reading has passed over so far.
void process_reader_note_asides(const struct process_reader *reader, struct survey *survey);

// An event without a record, at the time of the latest one.
struct event process_reader_event(const struct process_reader *reader);
