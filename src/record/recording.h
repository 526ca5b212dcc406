// Finds the processes of a recording. A cursor then reads each one's records.
//
// The struct owns its list of processes until recording_close, and borrows the path. Once it is
// open, several threads may read it.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "record/folder.h"

#include <stddef.h>
#include <stdint.h>

struct recorded_process {
    char *folder;
    uint64_t pid;
    uint64_t started_unix_ns;
    uint64_t ordinal;   // its position by start time, from 0
    uint64_t offset_ns; // its start, counted from the start of the earliest process
};

struct recording {
    const char *path;
    struct recorded_process *processes; // by start time
    size_t process_count;               // 0 if no process has started recording yet
    uint64_t dropped_processes;         // removed for the size cap; ordinals and times count them
    // The names of folders that hold segments but are not read, because they are copies or are not
    // named after a process. Each name is followed by a zero byte.
    struct buffer ignored;
    // An ignored folder is named after a process but holds a copy of another, and has no seal to
    // show that it never held the named one. So that process may have been lost.
    bool may_lack_process;
};

// `path` is a recording, or the folder of one of its processes. A failure leaves the recording
// empty, and safe to close. Records that still wait in a process's ring are first brought into its
// segments.
bool recording_open(struct recording *recording, const char *path, struct error *error);
// Like recording_open, for a caller that opens one recording again and again. `checked` remembers
// the folders that need not be looked into again. It starts empty, and the caller frees it.
bool recording_reopen(struct recording *recording, const char *path, struct map *checked,
                      struct error *error);
void recording_close(struct recording *recording);

static inline struct process_id recording_process_id(const struct recorded_process *process)
{
    return (struct process_id){process->pid, process->started_unix_ns};
}

// Turns an id that is unique in the process into one that is unique in the recording.
static inline uint64_t recording_id(const struct recorded_process *process, uint64_t id)
{
    return process->ordinal * UINT64_C(10000000000) + id;
}

// Turns a time since the start of the process into a time since the start of the recording.
static inline uint64_t recording_time(const struct recorded_process *process, uint64_t time_ns)
{
    return process->offset_ns + time_ns;
}
