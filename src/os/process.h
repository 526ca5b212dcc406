// What the operating system tells about another process, without that process's help.
//
// `process` is a descriptor from process_open. It goes on meaning the same process even if the pid
// is reused. The caller closes every descriptor that it is given, and owns the buffers that it
// passes. Any thread may call these functions; the agent calls none of them.
#pragma once

#include "base/buffer.h"

#include <limits.h>
#include <sys/types.h>

// Appends the pid_t of every process but this one, in no particular order. Sets errno if it fails.
bool process_list_others(struct buffer *pids);

struct process_path {
    char text[48];
};

// The folder that stands for a process, in a file system that belongs to the pid's namespace.
struct process_path process_folder_path(pid_t pid);
// Returns -1 and sets errno on failure. ENOENT means that there is no such process.
int process_open(pid_t pid);

enum process_state {
    PROCESS_RUNNING, // or asleep
    PROCESS_STOPPED, // by a signal
    PROCESS_TRACED,  // stopped by a debugger or another tracer
    PROCESS_ENDED,   // even if its parent has not yet waited for it
};

// `start_ticks`, unless NULL, gets the time of the start in clock ticks since boot.
enum process_state process_read_state(int process, uint64_t *start_ticks);

struct process_identity {
    pid_t leader;    // differs from the pid that was opened if that was a thread's id
    pid_t inner_pid; // in the process's own pid namespace; 0 if the kernel does not tell
    pid_t parent;
    uid_t uid; // these two are the effective ones
    gid_t gid;
    uint64_t threads;
};

// Also appends the gid_t of each supplementary group to `groups`.
bool process_read_identity(int process, struct process_identity *identity, struct buffer *groups);

// These three fill an empty buffer with texts that each end in a terminator, to be read with
// buffer_next_text. They leave out what this user may not read.
void process_read_command(int process, struct buffer *words);
// The environment as it was at launch.
void process_read_environment(int process, struct buffer *variables);
// The paths of the files that are mapped as code.
void process_list_libraries(int process, struct buffer *paths);

// Gives the path from which the process mapped a file of this name, even if that file is gone now.
bool process_find_mapped_file(int process, const char *name, char path[PATH_MAX]);
// Gives the working folder, as the process sees it.
bool process_read_working_folder(int process, char *path, size_t capacity);
// Whether the name of one of its threads starts with `prefix`.
bool process_has_thread(int process, const char *prefix);

// These three return a descriptor, or -1.
// The root folder of the process, for root_path_open.
int process_open_root(int process);
int process_open_executable(int process);
// While this descriptor is open, the process's file systems stay mounted, even after it has ended.
int process_hold_mounts(int process);
// The same for its shared memory; see shared_memory_enter.
int process_hold_shared_memory(int process);

// A path by which this process can open the other's executable, for as long as `process` is open.
struct process_path process_executable_path(int process);
