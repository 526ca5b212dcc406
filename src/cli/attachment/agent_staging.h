// Puts a private copy of the agent where a process can load it. A copy also keeps an upgrade of
// jitledger from overwriting code that the process has mapped.
//
// The struct is the caller's, and holds descriptors until agent_staging_remove. These functions run
// on the thread that uses the target.
#pragma once

#include "diagnostics/target.h"

#include <limits.h>

struct agent_staging {
    char path[PATH_MAX]; // of the library, as the target sees it
    int parent;          // `parent` and `folder` are -1 unless there is a copy
    int folder;
    char name[NAME_MAX + 1]; // of `folder`
};

// If no folder can take a copy, this falls back on the installed library, provided that the target
// can load that. A failure leaves nothing behind.
bool agent_staging_make(struct agent_staging *staging, const struct target *target,
                        struct error *error);
// Call this once the library is loaded; the process then no longer needs the file.
void agent_staging_remove(struct agent_staging *staging, const struct target *target);
