// Fills an audit from a recording while its processes run, for `audit --follow`. Processes that
// start later are read too.
//
// The follower borrows the path, the audit, the reducer and the survey. It owns a reader for each
// running process. Reducers run on the calling thread.
#pragma once

#include "analysis/audit/audit.h"

// Set the fields from `path` to `survey`, and zero the rest.
struct audit_follower {
    const char *path;
    struct selection selection;
    struct audit *audit;
    const struct reducer *extra; // also gets the records; may be NULL
    struct survey *survey;       // gets the warnings about files that were ignored
    struct map processes;
    struct map checked_folders;
    bool has_read;  // audit_follower_read has been called before
    size_t running; // how many processes were running at the last read
    bool read_anything;
};

// Reads what has been written since the last call.
bool audit_follower_read(struct audit_follower *follower, struct error *error);
void audit_follower_close(struct audit_follower *follower);
