#include "diagnostics/runtime_socket.h"

#include "base/files.h"
#include "os/process_descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PREFIX "dotnet-diagnostic-"

static void take_path(const struct target *target, const char *path, struct runtime_socket *found)
{
    char base[PATH_MAX / 2] = "";
    if (path[0] != '/' && process_read_working_folder(target->process, base, sizeof base - 1))
        base[strlen(base)] = '/';
    const char *name = path_file_name(path);
    int length = name - path > 1 ? (int)(name - path - 1) : (int)(name - path);
    (void)snprintf(found->folder, sizeof found->folder, "%s%.*s", base, length, path);
    (void)snprintf(found->name, sizeof found->name, "%s", name);
}

static bool has_name_prefix(const char *path, void *prefix)
{
    return span_starts_with(span_of(path_file_name(path)), prefix);
}

// Files with a fitting name may be stale, or belong to other containers that share the folder. So
// this asks the kernel which socket the process has bound.
static bool find_bound_name(const struct target *target, struct runtime_socket *found)
{
    char prefix[48], path[SOCKET_PATH_BYTES];
    (void)snprintf(prefix, sizeof prefix, NAME_PREFIX "%d-", target->inner_pid);
    bool is_bound = process_find_socket(target->process, has_name_prefix, prefix, path);
    if (is_bound)
        take_path(target, path, found);
    return is_bound;
}

// Returns 0 if the socket's file is there, and otherwise an errno.
static int look_at_file(const struct target *target, const struct runtime_socket *found)
{
    char path[sizeof found->folder + sizeof found->name];
    (void)snprintf(path, sizeof path, "%s/%s", found->folder, found->name);
    int file = target_open_path(target, path, O_PATH | O_NOFOLLOW);
    if (file < 0)
        return errno;
    struct stat status;
    bool is_socket = fstat(file, &status) == 0 && S_ISSOCK(status.st_mode);
    (void)close(file);
    return is_socket ? 0 : ENOENT;
}

void runtime_socket_find(const struct target *target, struct runtime_socket *found)
{
    bool is_bound = find_bound_name(target, found);
    // Some sandboxes list no sockets, so fall back on the name that the runtime would have chosen.
    if (!is_bound) {
        (void)snprintf(found->folder, sizeof found->folder, "%s", target_temporary_folder(target));
        (void)snprintf(found->name, sizeof found->name, NAME_PREFIX "%d-%" PRIu64 "-socket",
                       target->inner_pid, target->start_ticks);
    }
    found->cause = look_at_file(target, found);
    if (!found->cause)
        found->state = RUNTIME_SOCKET_PRESENT;
    else if (!is_bound)
        found->state = RUNTIME_SOCKET_NEVER_MADE;
    else
        found->state = found->cause == ENOENT ? RUNTIME_SOCKET_DELETED : RUNTIME_SOCKET_UNREACHABLE;
}

static const char *explain(int cause)
{
    switch (cause) {
    case EADDRINUSE:
        return "another process listens there";
    case EAGAIN:
        return "it has stopped taking connections";
    default:
        return strerror(cause);
    }
}

int runtime_socket_connect(const struct target *target, struct error *error)
{
    struct runtime_socket found;
    runtime_socket_find(target, &found);
    int folder = target_open_path(target, found.folder, O_PATH | O_DIRECTORY);
    int connection = folder < 0 ? -1 : target_connect(target, folder, found.name);
    int cause = errno;
    if (folder >= 0)
        (void)close(folder);
    if (connection < 0 && !target_is_alive(target))
        error_set(error, "process %d has ended.", target->pid);
    else if (connection < 0)
        error_set(error,
                  "cannot connect to '%s/%s', the diagnostics socket of process %d: %s.\n"
                  "Try again. If that fails too, only a restart gives the process a new socket.",
                  found.folder, found.name, target->pid, explain(cause));
    return connection;
}
