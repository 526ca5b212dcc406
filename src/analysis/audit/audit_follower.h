// Feeds an audit from every process of a recording while they run, those that start later too.
#pragma once

#include "analysis/audit/audit.h"

// Set the first five and zero the rest.
struct audit_follower {
    const char *path;
    struct selection selection;
    struct audit *audit;
    const struct reducer *extra; // also gets the records; may be NULL
    struct survey *survey;       // gets the warnings about files that were passed over
    struct map processes;
    struct map checked_folders;
    bool has_read;
    size_t running; // as of the last read
    bool read_anything;
};

// Reads what has been written since the last call.
bool audit_follower_read(struct audit_follower *follower, struct error *error);
void audit_follower_close(struct audit_follower *follower);
