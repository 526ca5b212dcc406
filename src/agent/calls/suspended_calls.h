// Holds the calls of a tree while they await, so that whichever thread resumes one can find it. A
// call is known by its method and its task's hash code. Any thread may call these, and all but one
// also in cooperative mode.
#pragma once

#include "agent/calls/call_tree.h"

// Takes the call over. If it cannot be kept, it ends without a time.
void suspended_calls_put(struct tree_method *method, uint64_t task, struct tree_call *call);
// NULL if the call is under no root; or, if `may_come` is set, if that is not known yet.
struct tree_call *suspended_calls_take(struct tree_method *method, uint64_t task, bool *may_come);
// Settles that, and needs a real transition. It waits for microseconds, and for 50 ms at most.
struct tree_call *suspended_calls_await(struct tree_method *method, uint64_t task);

// A call gets its task only within its first await, and may be resumed before that has returned.
// These two stand around such an await and the `put` after it. The second takes what the first
// returns.
uint8_t suspended_calls_begin_handover(struct tree_method *method);
void suspended_calls_end_handover(struct tree_method *method, uint8_t place);

// After the tree has been closed.
void suspended_calls_forget(void);
