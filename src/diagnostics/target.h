// A running process, seen from outside, maybe across mount, pid and user namespaces.
//
// Everything under its root is untrusted: paths resolve within that root, and files are touched
// with the target's own credentials.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <sys/types.h>

struct target {
    pid_t pid;
    pid_t inner_pid; // in its own pid namespace
    uid_t uid;
    gid_t gid;
    int process;    // its folder in /proc, which stays this process's even if the pid is reused
    int root;       // its root folder; -1 if that is not ours to open
    char name[256]; // the app's, for people: "Shop" for `dotnet Shop.dll`
    struct buffer environment; // as it was at launch
    bool is_dotnet;            // the runtime is loaded
    bool has_agent;            // some version of the agent's library is mapped
};

// `text` is a pid or an unambiguous name. After a failure the target is safe to close.
bool target_find(struct target *target, const char *text, struct error *error);
bool target_open(struct target *target, pid_t pid, struct error *error);
void target_close(struct target *target);

bool target_is_alive(const struct target *target);
// NULL if it is not set.
const char *target_variable(const struct target *target, const char *name);
// Its TMPDIR, or /tmp.
const char *target_temporary_folder(const struct target *target);

// Takes on the target's user and group, if we are root and it is not. The calls below do this
// themselves; use it for calls relative to a descriptor that they returned. Pairs may nest.
bool target_impersonate(const struct target *target);
void target_stop_impersonating(const struct target *target);

// Opens an absolute path as the target would. Returns a descriptor, or -1 with errno set.
int target_open_path(const struct target *target, const char *path, int flags);
// Connects to a Unix stream socket in `folder`, without waiting, and checks that the target itself
// listens there. Returns a non-blocking descriptor, or -1 with errno set.
int target_connect(const struct target *target, int folder, const char *name);
