// Puts a private copy of the agent where a process can load it. A copy also keeps an upgrade of
// jitledger from overwriting code that the process has mapped.
#pragma once

#include "diagnostics/target.h"

#include <limits.h>

struct agent_staging {
    char path[PATH_MAX]; // of the library, as the target sees it
    int parent;          // these two are -1 unless there is a copy
    int folder;
    char name[NAME_MAX + 1]; // of `folder`
};

// A failure leaves nothing behind.
bool agent_staging_make(struct agent_staging *staging, const struct target *target,
                        struct error *error);
// Once the library is loaded, the process no longer needs the file.
void agent_staging_remove(struct agent_staging *staging, const struct target *target);
