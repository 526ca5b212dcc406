// What is left of the processes that the size cap removed: enough to count them, and to keep the
// ids and times of the others as they were.
#pragma once

#include "record/records.h"

// Appends a `struct record_dropped` for each run of removed processes, by start time.
void dropped_file_read(const char *recording, struct buffer *runs);

// Stores the runs, in any order, joining those that no remaining process lies between. `remaining`
// holds the ascending uint64_t start times of those processes. One writer at a time.
void dropped_file_write(int recording, struct buffer *runs, struct span remaining);
