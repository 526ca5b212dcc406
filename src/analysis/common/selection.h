// Which part of a recording to read.
#pragma once

#include "record/recording.h"

enum {
    SELECTION_MAX_GLOBS = 32
};

// Zeroed memory selects everything. Times count from the start of the recording.
struct selection {
    uint64_t pid;
    uint64_t since_ns; // inclusive
    uint64_t until_ns; // exclusive; 0 means no end
    // Globs for assemblies that are the application's own, beyond its entry and its projects.
    const char *mine[SELECTION_MAX_GLOBS];
    size_t mine_count;
    // Globs for the assemblies that processes started in. Only selection_narrow applies them.
    const char *processes[SELECTION_MAX_GLOBS];
    size_t process_count;
};

// Drops the processes that no glob matches. Fails, and lists the names that there are, if that is
// all.
bool selection_narrow(const struct selection *selection, struct recording *recording,
                      struct error *error);

static inline bool selection_has_pid(const struct selection *selection, uint64_t pid)
{
    return !selection->pid || selection->pid == pid;
}

static inline bool selection_has_time(const struct selection *selection, uint64_t time_ns)
{
    return time_ns >= selection->since_ns &&
           (!selection->until_ns || time_ns < selection->until_ns);
}
