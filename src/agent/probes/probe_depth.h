// Keeps probes from overflowing the stack of a deep recursion.
//
// A probed method has a larger frame, starts again at tier 0, is no longer inlined, and if timed
// makes no tail calls. No reading of IL finds every recursion, so probes watch the stack instead.
// When a thread has used another 32nd of it, the thread looks which methods repeat there, and
// waits while the worker gives them leaner code. The calls that follow go to that code.
#pragma once

#include "agent/probes/probe.h"

enum {
    CALLS_PER_DEPTH_CHECK = 32
};

// Adds the thread part that the next function needs.
void depth_init(void);
// Whether this thread is due for depth_check_recursion. It may be called in cooperative mode.
bool depth_has_grown(void);
bool depth_has_grown_on(const struct thread *thread);
// Needs a real transition, since it walks the stack and waits, for 200 ms at most.
void depth_check_recursion(const struct probe *caller);

// How often methods have got their first code back for their depth. That code may hold inlined
// copies of other probed methods.
uint64_t depth_reverts(void);
