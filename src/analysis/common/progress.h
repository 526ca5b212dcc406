// How far the reading of a recording has come, for whoever cares to show it.
#pragma once

#include "record/cursor.h"
#include "record/recording.h"

enum {
    PROGRESS_DONE = -1
};

// `show` gets a percentage a few times a second, once half a second has passed since this call;
// and PROGRESS_DONE at the end of each pass that it heard of. NULL turns it off.
void progress_watch(void (*show)(int percent));

// One pass. Zeroed memory but for `recording` is one that has just begun.
struct progress {
    const struct recording *recording;
    uint64_t records;
    uint64_t total_bytes;
    uint64_t earlier_bytes; // of the processes that have been read
    bool is_shown;
};

// After each record.
void progress_advance(struct progress *progress, const struct cursor *cursor);
void progress_end_process(struct progress *progress, const struct cursor *cursor);
void progress_end(struct progress *progress);
