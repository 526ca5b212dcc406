// The latest pauses for collections that the agent forced, on the recording's clock. Thread-safe,
// and without locks.
#pragma once

#include <stdint.h>

// One thread at a time, before the program goes on.
void pauses_add(uint64_t start_ns, uint64_t end_ns);
void pauses_forget(void);

uint64_t pauses_count(void);
// The length of the latest, or 0.
uint64_t pauses_latest_ns(void);
// How much of that time lay in pauses that ended within it. What ends during a pause did not wait
// for it: the JIT runs on while it needs nothing of the heap.
uint64_t pauses_between(uint64_t from_ns, uint64_t to_ns);
