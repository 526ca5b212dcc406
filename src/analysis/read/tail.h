// A tail follows a whole recording as it grows, like `tail -f`. It reads every process, including
// those that start later, and gives each a reducer of its own.
//
// A process that seems to have ended is retired: its reader and its reducer are closed, and it
// costs next to nothing from then on. If its files grow after all, it is read again from the start.
//
// The tail borrows `path`, `survey` and `context`. Its callbacks run inside tail_read and
// tail_close, on the calling thread.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"

// Set the fields from `path` to `close`, and zero the rest.
struct tail {
    const char *path;
    struct selection selection;
    struct survey *survey; // gets the asides, and the first warnings of retired processes
    void *context;
    // Returns the reducer for one process, with a NULL `state` if memory ran out. The reducer must
    // have an `end_process`, which is called when the process is retired.
    struct reducer (*open)(void *context, const struct survey *survey);
    // Called after each turn that read something and did not retire the process.
    enum reduction (*review)(void *state, const struct event *event);
    void (*close)(void *state); // frees the state of a reducer

    struct map processes;
    struct map checked_folders;
    uint64_t rounds;
    size_t warnings;
    bool is_behind; // the last round left records unread
};

// Reads one round, in which each process gets a turn with a limited number of records. A reducer
// that returns REDUCE_ENOUGH ends the round.
bool tail_read(struct tail *tail, struct error *error);
void tail_close(struct tail *tail);
