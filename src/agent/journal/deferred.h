// Records that wait to be written, because whoever made them must not wait for the disk: the
// program stands still during a collection's callbacks, and no collection can start during a
// free's. Thread-safe. Its lock is never held across a write.
#pragma once

#include "record/records.h"

// For a free, a collection, the end of one, or a sample of memory.
void deferred_add(const struct record *record);
// Moves the oldest into `batch`, as struct record, and says whether more are waiting.
bool deferred_take(struct buffer *batch);
// How many were dropped since the last call, because too many waited or memory ran out.
uint64_t deferred_take_losses(void);
void deferred_forget(void);
