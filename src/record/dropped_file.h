// Reads and writes the recording's DROPPED_FILE. It holds what is left of the processes that the
// size cap removed: enough to count them, and to keep the ids and times of the others as they were.
//
// Any thread may read the file. The buffers and the descriptor stay the caller's.
#pragma once

#include "base/map.h"
#include "record/records.h"

// Appends a `struct record_dropped` for each run of removed processes, by start time. `doomed`,
// unless NULL, gets the start times of the processes that the file names but that are still there.
void dropped_file_read(const char *recording, struct buffer *runs, struct map *doomed);

// Replaces the file with `runs`, which may be in any order, and which this sorts. Runs with no
// remaining process between them are joined. `remaining` holds the ascending uint64_t start times
// of the remaining processes. A run with a `doomed_pid` is kept apart. The caller must keep other
// writers out.
void dropped_file_write(int recording, struct buffer *runs, struct span remaining);
