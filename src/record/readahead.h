// Reads, checks and decodes records on a second thread, while the caller uses the earlier ones.
//
// It stops at anything unusual: damage, an unknown type, a very large record, or the end of the
// file. A scanner goes on from there. One thread at a time may call these functions.
#pragma once

#include "record/records.h"

struct readahead;

// Returns NULL when memory runs out. Stop the readahead before freeing it.
struct readahead *readahead_new(void);
void readahead_free(struct readahead *ahead);

// Starts reading at `offset`, and skips the `unwanted` types. The descriptor is borrowed until
// readahead_stop. Returns false if no thread can be started.
bool readahead_start(struct readahead *ahead, int file, uint64_t offset, record_mask unwanted);
// Returns false where the second thread stopped. The record's spans are valid until the next call.
bool readahead_next(struct readahead *ahead, struct record *record);
// Ends the second thread. If readahead_next has returned false, the result is the offset at which a
// scanner should go on.
uint64_t readahead_stop(struct readahead *ahead);
