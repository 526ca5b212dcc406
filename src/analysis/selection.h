// Which part of a recording to read.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SELECTION_MAX_MINE = 32
};

// Zeroed memory selects everything. Times count from the start of the recording.
struct selection {
    uint64_t pid;
    uint64_t since_ns; // inclusive
    uint64_t until_ns; // exclusive; 0 means no end
    // Globs for assemblies that are the application's own, beyond its entry and its projects.
    const char *mine[SELECTION_MAX_MINE];
    size_t mine_count;
};

static inline bool selection_has_pid(const struct selection *selection, uint64_t pid)
{
    return !selection->pid || selection->pid == pid;
}

static inline bool selection_has_time(const struct selection *selection, uint64_t time_ns)
{
    return time_ns >= selection->since_ns &&
           (!selection->until_ns || time_ns < selection->until_ns);
}
