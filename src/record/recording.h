// Finds the processes of a recording. A cursor reads each one's records.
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
    uint64_t ordinal;   // by start time, from 0
    uint64_t offset_ns; // of its start, from that of the earliest process
};

struct recording {
    const char *path;                   // the caller's
    struct recorded_process *processes; // by start time
    size_t process_count;               // 0 if no process has started recording yet
    uint64_t dropped_processes;         // removed for the size cap; ordinals and times count them
    // Folders that hold segments and are not read, being copies or having no process's name. Each
    // name is followed by a zero byte.
    struct buffer ignored;
    // One of those is named after a process, and has no seal to show that it never held that one.
    bool may_lack_process;
};

// `path` is a recording, or the folder of one of its processes. A failure leaves the recording
// empty, and safe to close.
bool recording_open(struct recording *recording, const char *path, struct error *error);
// The same, for a caller that opens one recording again and again. `checked` starts empty, is the
// caller's to free, and remembers the folders that need not be looked into again.
bool recording_reopen(struct recording *recording, const char *path, struct map *checked,
                      struct error *error);
void recording_close(struct recording *recording);

static inline struct process_id recording_process_id(const struct recorded_process *process)
{
    return (struct process_id){process->pid, process->started_unix_ns};
}

// An id that is unique in the recording, from one that is unique in the process.
static inline uint64_t recording_id(const struct recorded_process *process, uint64_t id)
{
    return process->ordinal * UINT64_C(10000000000) + id;
}

// A time from the start of the recording, from one that counts from the start of the process.
static inline uint64_t recording_time(const struct recorded_process *process, uint64_t time_ns)
{
    return process->offset_ns + time_ns;
}
