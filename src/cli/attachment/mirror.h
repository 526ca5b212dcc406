// A mirror copies the folder that an agent writes into a recording of ours, while that folder
// grows.
//
// The agent's folder is untrusted. The copy always ends at a whole record, unless the original is
// final and itself ends in the middle of one. A mirror runs on the thread that uses the target.
#pragma once

#include "diagnostics/target.h"
#include "record/records.h"

struct mirror_plan {
    const struct target *target;
    int source; // the agent's folder; the mirror closes it, even if it fails to open
    const char *recording;
    uint64_t pid; // `pid` and `started_unix_ns` name the copy's folder
    uint64_t started_unix_ns;
    uint64_t max_bytes;
};

enum mirror_extent {
    MIRROR_SOME,    // as much as can be copied in a moment
    MIRROR_ALL,     // all that is there now
    MIRROR_STALLED, // all, and what an agent that does not answer has yet to write; copy no more
    MIRROR_FINAL,   // all, when nothing more will be written
};

struct mirror;

// The target and the recording's path must outlast the mirror. Returns NULL on failure.
struct mirror *mirror_open(const struct mirror_plan *plan, struct error *error);
void mirror_close(struct mirror *mirror);
// Deletes the copy, and closes the mirror.
void mirror_discard(struct mirror *mirror);

bool mirror_copy(struct mirror *mirror, enum mirror_extent extent, struct error *error);
// True once a RECORD_END was copied.
bool mirror_has_end(const struct mirror *mirror);
// Ends the copy with a record of our own, if that can be done. Nothing may be copied afterwards.
void mirror_add(struct mirror *mirror, const struct record *record);
