// The file that says how far a process's segments went when it was over.
//
// A segment that is cut between two records, or a last one that is gone, looks like the end of a
// process that was killed. The command that saw the process end leaves a seal, which tells them
// apart.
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
// False, and a zeroed verdict, if the folder has no sound seal.
bool seal_check(const char *folder, struct seal_verdict *verdict);
