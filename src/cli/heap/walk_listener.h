// Takes the walks of the processes that `run` has launched. That happens on a thread of its own, so
// that the program's signals never wait for it. The main thread makes all these calls.
#pragma once

#include "cli/common/warnings.h"
#include "cli/heap/walk_receiver.h"

#include <pthread.h>
#include <stdatomic.h>

// Zeroed memory is one that does not listen, which the last two calls accept.
struct walk_listener {
    char name[64]; // for VARIABLE_HEAP_SOCKET
    int socket;
    struct walk_receiver receiver;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_ending;
    bool has_stored;
    struct error failure; // of the latest walk, or empty
};

bool walk_listener_open(struct walk_listener *listener, const char *recording,
                        struct heap_options options, struct error *error);
// Call it after the program has started, since a fork does not take threads along.
void walk_listener_start(struct walk_listener *listener);
// Finishes the walk that is under way. Adds a warning if the latest failed, or there was none.
void walk_listener_close(struct walk_listener *listener, struct warnings *warnings);
