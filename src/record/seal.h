// A seal is a file that lists a process's segments and their sizes at the time that it ended.
//
// A segment that is cut between two records, or a last segment that is gone, looks just like the
// end of a process that was killed. So the command that saw the process end leaves a seal, which
// tells these cases apart. These functions keep no state, and any thread may call them.
#pragma once

#include "record/folder.h"

#define SEAL_FILE "seal"

// How a folder compares with its seal.
struct seal_verdict {
    struct process_id process;
    uint64_t last_segment;
    bool has_cut_segment;
    bool has_removed_segment;
};

// Appends the seal of the folder as it is now. `segments` holds the uint64_t numbers to cover.
void seal_encode(const char *folder, struct process_id process, struct span segments,
                 struct buffer *out);
// Compares the folder with its seal. Returns false, with a zeroed verdict, if the seal is missing
// or damaged.
bool seal_check(const char *folder, struct seal_verdict *verdict);
