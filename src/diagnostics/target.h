// A target is a running process, seen from outside, perhaps across mount, pid and user namespaces.
//
// Everything under its root is untrusted: paths resolve within that root, and files are touched
// with the target's own credentials. Those credentials apply to this whole process meanwhile, so
// only one thread may use targets. A target owns its descriptors and buffers, and the texts that it
// returns, until target_close.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "os/process.h"

#include <signal.h>
#include <sys/types.h>

struct target {
    pid_t pid;
    pid_t inner_pid; // in its own pid namespace
    uid_t uid;
    gid_t gid;
    int process;               // from process_open
    int root;                  // its root folder; -1 if this user may not open that
    char name[256];            // the app's name: "Shop" for `dotnet Shop.dll`
    struct buffer environment; // as it was at launch
    bool is_dotnet;            // the runtime is loaded
    bool has_agent;            // some version of the agent's library is mapped

    pid_t parent;
    enum process_state state; // when the target was opened
    uint64_t start_ticks;     // since boot
    struct buffer groups;     // the gid_t of each supplementary group
    struct buffer command;    // its words, each with a terminator
    struct buffer libraries;  // paths of the files mapped as code, each with a terminator
    bool has_runtime_inside;  // a single-file app, whose executable holds the runtime

    // The caller may set this pointer. Every wait for the process gives up while the flag is true.
    const volatile sig_atomic_t *is_interrupted;
};

// `text` is a pid or an unambiguous name. After a failure the target is safe to close.
bool target_find(struct target *target, const char *text, struct error *error);
bool target_open(struct target *target, pid_t pid, struct error *error);
void target_close(struct target *target);

// Appends the pid_t of every process but this one, in rising order.
bool target_list_pids(struct buffer *pids, struct error *error);

bool target_is_alive(const struct target *target);
// The value of a variable in the target's environment at launch, or NULL if it was not set.
const char *target_variable(const struct target *target, const char *name);
// The target's TMPDIR if that is absolute, and otherwise /tmp.
const char *target_temporary_folder(const struct target *target);
// The path of a mapped library whose file name starts with `prefix`, or NULL.
const char *target_library(const struct target *target, const char *prefix);

// Takes on the target's user and groups, if this process is root and the target is not. The calls
// below do so themselves; use this for calls relative to a descriptor that they returned. Pairs of
// these two calls may nest.
bool target_impersonate(const struct target *target);
void target_stop_impersonating(const struct target *target);

// Opens an absolute path as the target would. Returns a descriptor that the caller closes, or -1
// with errno set.
int target_open_path(const struct target *target, const char *path, int flags);
// Calls process_connect as the target's user, to reach a socket on which the target itself listens.
int target_connect(const struct target *target, int folder, const char *name);
