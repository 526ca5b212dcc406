// The command's end of a walk of the heap (record/walk_stream.h): it announces the pause, takes the
// graph, and stores what that shows in the process's folder. It is for one thread at a time.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "cli/heap/heap_options.h"

// Set the first members, and zero the rest.
struct walk_receiver {
    const char *recording;
    struct heap_options options;
    // Asked a few times a second while the agent is silent. On false it has filled in the error.
    bool (*may_go_on)(void *context, struct error *error);
    void *context;

    struct map processes; // what is known from the earlier walks of each
};

enum walk_receipt {
    WALK_STORED,
    WALK_MAY_COME_LATER, // the program could not be paused just now
    WALK_FAILED,
};

// The socket stays the caller's. The error is filled in unless the walk was stored.
enum walk_receipt walk_receive(struct walk_receiver *receiver, int socket, struct error *error);
void walk_receiver_free(struct walk_receiver *receiver);
