// Reports how much of a recording has been read, so that the CLI can show it during a long read.
//
// The callback is global and has no lock. Set it, and read recordings, on one thread only.
#pragma once

#include "record/cursor.h"
#include "record/recording.h"

enum {
    PROGRESS_DONE = -1
};

// Sets the callback, or turns it off with NULL. Once half a second has passed since this call,
// `show` gets a percentage a few times a second. A pass that has shown one ends with PROGRESS_DONE.
void progress_watch(void (*show)(int percent));

// The progress of one pass. To begin, set `recording` and zero the rest.
struct progress {
    const struct recording *recording;
    uint64_t records;
    uint64_t total_bytes;
    uint64_t earlier_bytes; // of the processes that have been read
    bool is_shown;
};

// Call this after each record.
void progress_advance(struct progress *progress, const struct cursor *cursor);
void progress_end_process(struct progress *progress, const struct cursor *cursor);
void progress_end(struct progress *progress);
