// Feeds reducers from one process while its records grow. A pass does that for whole recordings.
#pragma once

#include "analysis/pass.h"

// Zeroed memory is safe to close. An open feed must not move.
struct feed {
    struct recorded_process process;
    struct selection selection;
    struct survey survey;
    struct process_summary *summary;
    struct cursor *cursor;
    struct sites *sites;
};

// Fails only for lack of memory, and must be closed even then.
bool feed_open(struct feed *feed, const struct recorded_process *process,
               const struct selection *selection, enum cursor_bodies bodies);
void feed_close(struct feed *feed);

// Offers what has been written since the last call. `allowance`, unless NULL, limits the number of
// records, and is counted down.
enum reduction feed_poll(struct feed *feed, const struct reducer *reducers, size_t count,
                         size_t *allowance);
// Offers all that is left of a process that has ended, its unfinished compilations too.
enum reduction feed_drain(struct feed *feed, const struct reducer *reducers, size_t count);

// Warns `survey` of what the reading has passed over so far.
void feed_note_asides(const struct feed *feed, struct survey *survey);

// An event without a record, at the time of the latest one.
struct event feed_event(const struct feed *feed);
