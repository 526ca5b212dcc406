// Runs the recorded program as if we were not there: it gets our descriptors, signal settings,
// process group and terminal as we got them, and each signal once.
#pragma once

#include "base/error.h"
#include "cli/launch/signal_witness.h"

#include <signal.h>

struct child {
    pid_t pid;
    int signals; // readable when child_attend has work
    bool ended;
    int exit_code;         // 128 + N after signal N
    bool left_descendants; // which still ran when it ended

    sigset_t original_mask;
    struct sigaction original_sigchld;
    struct signal_witness witness;
    bool had_children; // a shell's, from before it became this program
    int asked_to_stop; // by this job-control signal, which the child has yet to obey
    bool stopped;
};

// Call before opening any file. From here on no signal ends this process.
bool child_prepare(struct child *child, struct error *error);
// Returns 0, or the errno for which the command could not be started.
int child_start(struct child *child, char **command);
// Passes signals on, and notices the child's end. Never blocks, except to stop along with it.
void child_attend(struct child *child);
// After the end: lets the user interrupt what follows, keeping the child's exit code.
void child_allow_interruption(const struct child *child);
