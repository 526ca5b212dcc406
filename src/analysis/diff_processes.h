// Narrows a recording to the processes that started in certain assemblies.
#pragma once

#include "record/recording.h"

enum {
    PROCESS_GLOBS_MAX = 32
};

// Zeroed memory chooses every process.
struct process_globs {
    const char *globs[PROCESS_GLOBS_MAX];
    size_t count;
};

// Fails, and lists the names that there are, if no process matches.
bool processes_narrow(struct recording *recording, const struct process_globs *names,
                      struct error *error);
