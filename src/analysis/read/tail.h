// Reads every process of a recording as it grows, those that start later too.
//
// A process that seems to have ended is let go, and costs next to nothing from then on. Should it
// grow after all, it is read again from its start.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"

// Set the first seven and zero the rest.
struct tail {
    const char *path;
    struct selection selection;
    struct survey *survey; // gets the first warnings about processes that were let go
    void *context;
    // Gives one process's reducer, whose `state` is NULL if memory ran out. Its `end_process` is
    // called when the process is let go, and `review` after any other turn that read something.
    struct reducer (*open)(void *context, const struct survey *survey);
    enum reduction (*review)(void *state, const struct event *event);
    void (*close)(void *state);

    struct map processes;
    struct map checked_folders;
    uint64_t rounds;
    size_t warnings;
    bool is_behind; // the last round left records unread
};

// One round: a turn of bounded length for each process. A reducer's REDUCE_ENOUGH ends the round.
bool tail_read(struct tail *tail, struct error *error);
void tail_close(struct tail *tail);
