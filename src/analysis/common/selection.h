// A selection says which processes and which stretch of time to read from a recording, and which
// assemblies count as the user's own. It holds the options that all reading commands share.
//
// It borrows its globs, and may be copied.
#pragma once

#include "record/recording.h"

enum {
    SELECTION_MAX_GLOBS = 32
};

// A zeroed struct selects everything. Times count from the start of the recording.
struct selection {
    uint64_t pid;           // 0 means every process
    uint64_t since_ns;      // inclusive
    uint64_t until_ns;      // exclusive; 0 means no end
    uint64_t start_ends_ns; // --start-ends, from each process's own beginning; 0 to find that out
    // --mine: globs for more assemblies that are the application's own, besides its entry assembly
    // and its projects.
    const char *mine[SELECTION_MAX_GLOBS];
    size_t mine_count;
    // --process: globs for the entry assemblies of the processes to read. A pass ignores these, so
    // call selection_narrow first.
    const char *processes[SELECTION_MAX_GLOBS];
    size_t process_count;
};

// Removes from `recording` the processes whose entry assembly matches no --process glob. If no
// process matches, this fails with a message that lists the entry assemblies.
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

// The time, or else the end of the selection if that is earlier, on the clock of a process that
// began at `offset_ns`.
static inline uint64_t selection_clamp(const struct selection *selection, uint64_t time_ns,
                                       uint64_t offset_ns)
{
    if (selection->until_ns && selection->until_ns < time_ns)
        time_ns = selection->until_ns;
    return time_ns > offset_ns ? time_ns - offset_ns : 0;
}
