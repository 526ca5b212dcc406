// Times the calls that are made under a root method. There is one tree at a time. Each thread has a
// stack of the calls that it is running, and an async call moves from stack to stack.
//
// The functions that take a thread run on it, in cooperative mode (probes/probe_calls.h).
#pragma once

#include "agent/core/thread.h"
#include "base/buffer.h"

#include <stdatomic.h>

enum tree_role {
    TREE_NONE,
    TREE_CALLEE,
    TREE_ROOT
};

// What the tree needs of a probed method. It must never be freed.
struct tree_method {
    uint64_t probe;
    atomic_int role;
    // Of an async method, for suspended_calls.h.
    atomic_uint suspended, handovers;
};

// One call that is under way.
struct tree_call;

// Adds the thread part.
void call_tree_init(void);
// False if there is a tree already.
bool call_tree_open(unsigned depth);
// Calls that are under way then count for nothing.
void call_tree_close(void);
// Appends the nodes as struct record_tree has them. Returns whether calls found no room.
bool call_tree_encode(struct buffer *nodes);

// The quick test for a callee: true only if this thread is under no root, and false at least every
// 32nd time.
bool call_tree_may_skip(void);
// Counts the call and starts its clock. NULL if it is not under a root. A call that cannot be told
// to have ended is only counted.
struct tree_call *call_tree_enter(struct thread *thread, struct tree_method *method, bool has_end);
// For foreign code that runs inside a call, as a continuation may. Until this stand-in ends, the
// thread is under no root. NULL if it is under none anyway.
struct tree_call *call_tree_hide(struct thread *thread);
// These two take a call off the thread's stack and put it on one, while its clock goes on.
void call_tree_pause(struct thread *thread, struct tree_call *call);
void call_tree_resume(struct thread *thread, struct tree_call *call);
// Ends a call that is on no stack, and frees it. Its time counts only if `has_completed`.
void call_tree_end(struct tree_call *call, bool has_completed);
// False for a stand-in, and for a call of a tree that was closed.
bool call_tree_counts(const struct tree_call *call);
