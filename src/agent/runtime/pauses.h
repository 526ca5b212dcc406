// Remembers the latest pauses for collections that the agent forced, so that they are not charged
// to the JIT. Times are on the recording's clock. Any thread may read them, without a lock.
#pragma once

#include <stdint.h>

// Call it on one thread at a time, before the program resumes.
void pauses_add(uint64_t start_ns, uint64_t end_ns);
void pauses_forget(void);

uint64_t pauses_count(void);
// The length of the latest pause, or 0.
uint64_t pauses_latest_ns(void);
// How much of that interval lay in pauses that ended within it. A compilation that ends during a
// pause did not wait for the pause, because the JIT runs on while it needs nothing of the heap.
uint64_t pauses_between(uint64_t from_ns, uint64_t to_ns);
