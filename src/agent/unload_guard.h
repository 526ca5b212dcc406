// Lets the housekeeping thread use ids from a list, though nothing keeps their modules loaded. An
// unload waits for the one use under way, and then voids the list.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Call before taking the list. False if a module began to unload within the last `quiet_ms`:
// nothing says when the runtime has finished with it.
bool unload_guard_begin(uint64_t *guard, uint64_t quiet_ms);
// Around each use. False if the list is void; leave in either case.
bool unload_guard_enter(uint64_t guard);
void unload_guard_leave(void);

// From the callback that announces an unload, and when the agent arrives and may have missed one.
void unload_guard_void(void);
