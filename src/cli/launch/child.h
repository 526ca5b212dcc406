// Runs the recorded program as if jitledger were not in between. The program gets our descriptors,
// signal settings, process group and terminal as we got them, and receives each signal once. This
// changes the whole process's signal handling, so it is for one program, on the main thread.
#pragma once

#include "base/error.h"
#include "cli/launch/signal_witness.h"

#include <signal.h>

struct child {
    pid_t pid;
    int signals; // readable when child_attend has work
    bool ended;
    int exit_code;         // 128 + N after signal N
    bool left_descendants; // processes that it started were still running when it ended

    sigset_t original_mask;
    struct sigaction original_sigchld;
    struct signal_witness witness;
    bool had_children; // inherited from a shell that replaced itself with jitledger
    int asked_to_stop; // a job-control signal that the child has yet to obey, or 0
    bool stopped;
};

// Call before opening any file. From here on no signal ends this process.
bool child_prepare(struct child *child, struct error *error);
// Returns 0, or the errno for which the command could not be started.
int child_start(struct child *child, char **command);
// Passes signals on, and notices the child's end. It never blocks, but when job control stops the
// child it stops this process too.
void child_attend(struct child *child);
// Call after the child has ended. The user may then interrupt jitledger, which still exits with the
// child's exit code.
void child_allow_interruption(const struct child *child);
