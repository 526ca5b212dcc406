// Tells a signal that was sent to our whole process group from one that was sent to us alone.
//
// The kernel does not say which it was. The witness is an idle member of the group that blocks
// every signal, so that those sent to the group stay pending in it. The kernel signals the
// youngest member first, so the witness has a signal before we do. The witness is our child, and
// only the thread that reaps children may use it.
#pragma once

#include <stdint.h>
#include <sys/types.h>

// Zeroed memory is a witness that has not started, and sees nothing.
struct signal_witness {
    pid_t pid;
    int input; // a pipe to the witness, which ends when this closes, even if we are killed
};

void signal_witness_start(struct signal_witness *witness);
// The SIGNAL_BIT (os/supervisor.h) of each signal that the witness has received.
uint64_t signal_witness_read(const struct signal_witness *witness);
// Replaces the witness with a new one, which has received no signal yet.
void signal_witness_renew(struct signal_witness *witness);
void signal_witness_stop(struct signal_witness *witness);
// Call with every child that was waited for.
void signal_witness_note_reaped(struct signal_witness *witness, pid_t pid);
