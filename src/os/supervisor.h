// What a process needs from the operating system to start a program and watch over it. These calls
// affect the whole process, so only its main thread should make them; the agent makes none. The
// caller closes the descriptors that it is given, which are non-blocking and close on exec.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

enum {
    SIGNALS_PER_READ = 64
};

struct received_signal {
    int number;
    pid_t sender;
    bool is_from_kernel; // as a terminal's signals are
};

// From now on, a descendant whose parent ends becomes a child of this process.
void supervisor_adopt_orphans(void);
// Closes every descriptor that a new program would inherit, except `kept`.
void supervisor_close_inheritable(int kept);

// A fork gives the child the smallest table that holds its descriptors. Each time that a table
// grows under several threads, the kernel stops the one that wants a descriptor for milliseconds.
// So the parent asks for the size of its own table, or 0, and the child restores that.
int supervisor_descriptor_slots(void);
void supervisor_keep_descriptor_slots(int slots, int any_descriptor);

// Returns a descriptor that is readable while one of the signals is pending, or -1 with errno set.
// The caller must have blocked those signals.
int supervisor_open_signals(const sigset_t *signals);
// Takes pending signals from that descriptor, and returns how many it took.
size_t supervisor_read_signals(int descriptor, struct received_signal batch[SIGNALS_PER_READ]);
// The SIGNAL_BIT of each signal that is pending in another process; 0 if that cannot be told.
uint64_t supervisor_pending_signals(pid_t pid);

// Returns a socket that has a name but no file, so that it works without any disk; or -1. `type` is
// SOCK_DGRAM or SOCK_STREAM.
int supervisor_listen_abstract(const char *name, int type);
