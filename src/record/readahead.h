// Reads, checks and decodes a run of sound records on a second thread, while the caller uses them.
//
// It stops at whatever is not plain: damage, an unknown type, a very large record, the end of the
// file. A scanner goes on from there.
#pragma once

#include "record/records.h"

struct readahead;

// NULL when memory runs out.
struct readahead *readahead_new(void);
void readahead_free(struct readahead *ahead);

// Borrows the descriptor until it is stopped, and steps over the `unwanted` types. False if there
// is no thread to be had.
bool readahead_start(struct readahead *ahead, int file, uint64_t offset, record_mask unwanted);
// False at the end of the run. The record's spans last until the next call.
bool readahead_next(struct readahead *ahead, struct record *record);
// Returns the offset that follows the run, if it was read to its end.
uint64_t readahead_stop(struct readahead *ahead);
