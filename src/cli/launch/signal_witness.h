// Tells a signal that was sent to our whole process group from one that was sent to us alone.
//
// The kernel does not say which it was. The witness is an idle member of the group that blocks
// every signal, so that those sent to the group stay pending in it. Being younger, it gets them
// before we do.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

// Zeroed memory is a witness that has not started, and sees nothing.
struct signal_witness {
    pid_t pid;
    int lifeline; // the witness ends when this closes, also if we are killed
};

void signal_witness_start(struct signal_witness *witness);
// The SIGNAL_BITs of what it has seen since it started.
uint64_t signal_witness_read(const struct signal_witness *witness);
// Makes it forget what it has seen.
void signal_witness_renew(struct signal_witness *witness);
void signal_witness_stop(struct signal_witness *witness);
// Call with every child that was waited for.
void signal_witness_note_reaped(struct signal_witness *witness, pid_t pid);
