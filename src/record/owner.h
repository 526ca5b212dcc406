// Finds out which process a folder's records belong to, and which of its segments are strays.
//
// A stray is a segment whose first record names another process than the folder's, or another
// number than its file name: someone copied it there. Reading it would count things twice, or mix
// two processes' ids. These functions keep no state, and any thread may call them.
#pragma once

#include "record/folder.h"

// Zeroed memory means none.
struct strays {
    uint64_t count;
    uint64_t first; // the number of the first stray
};

// The owner is the process in the folder's name, if a segment agrees. Otherwise it is the process
// in the seal, or else that of the first segment. Returns false if nothing in the folder tells, as
// when the folder has only just been made.
bool owner_find(const char *folder, struct process_id *owner);

// Like folder_list_segments, but leaves the strays out and counts them in `strays`. A segment whose
// first record is damaged is not taken for a stray.
int owner_list_segments(const char *folder, struct process_id owner, uint64_t after,
                        struct buffer *numbers, struct strays *strays);
// Whether this one segment is a stray.
bool owner_disowns(const char *folder, struct process_id owner, uint64_t number);
