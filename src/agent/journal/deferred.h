// A queue of small records that wait for the journal's next write, because whoever made them must
// not wait for the disk. The program is paused during a collection's callbacks, and no collection
// can start during the callback of a free.
//
// Any thread may call these. Records are copied in, and the lock is never held across a write.
#pragma once

#include "record/records.h"

// For a free, a collection, the end of one, or a sample of memory.
void deferred_add(const struct record *record);
// Moves the oldest page of them into `batch`, as struct record, and says whether more are waiting.
bool deferred_take(struct buffer *batch);
// How many were dropped since the last call, because too many waited or memory ran out.
uint64_t deferred_take_losses(void);
// Drops the waiting records, and the count of losses.
void deferred_forget(void);
