// Whose records a process's folder holds, and which of its segments do not belong there.
//
// A stray is a segment whose first record names another process or another number than its file
// does: someone copied it there. Reading it would count things twice, or mix two processes' ids.
#pragma once

#include "record/folder.h"

// Zeroed memory means none.
struct strays {
    uint64_t count;
    uint64_t first; // its number
};

// The process in the folder's name, if a segment agrees; else the one in its seal; else that of its
// first segment. False if nothing in the folder tells, as when it has only just been made.
bool owner_find(const char *folder, struct process_id *owner);

// Like folder_list_segments, but leaves the strays out, and counts those into `strays`. A segment
// whose first record is damaged gets the benefit of the doubt.
int owner_list_segments(const char *folder, struct process_id owner, uint64_t after,
                        struct buffer *numbers, struct strays *strays);
// Whether this one segment is a stray.
bool owner_disowns(const char *folder, struct process_id owner, uint64_t number);
