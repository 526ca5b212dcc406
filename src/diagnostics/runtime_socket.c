#include "diagnostics/runtime_socket.h"

#include "diagnostics/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PREFIX "dotnet-diagnostic-"

enum {
    FIELDS_BEFORE_INODE = 6
};

static bool is_same_text(const char *link, void *text)
{
    return strcmp(link, text) == 0;
}

// The path in a line of /proc/net/unix, if it is that of the target's own diagnostics socket.
static const char *own_socket_path(const struct target *target, char *line)
{
    line[strcspn(line, "\n")] = '\0';
    const char *field = line;
    for (int i = 0; i < FIELDS_BEFORE_INODE; i++) {
        field += strcspn(field, " ");
        field += strspn(field, " ");
    }
    uint64_t inode = 0;
    if (!proc_take_number(&field, &inode) || *field++ != ' ')
        return NULL;
    char prefix[48], link[48];
    (void)snprintf(prefix, sizeof prefix, NAME_PREFIX "%d-", target->inner_pid);
    (void)snprintf(link, sizeof link, "socket:[%" PRIu64 "]", inode);
    return span_starts_with(span_of(path_file_name(field)), prefix) &&
                   target_has_descriptor(target, is_same_text, link)
               ? field
               : NULL;
}

static void take_path(const struct target *target, const char *path, struct runtime_socket *found)
{
    char base[PATH_MAX / 2] = "";
    if (path[0] != '/' && readlinkat(target->process, "cwd", base, sizeof base - 2) > 0)
        base[strlen(base)] = '/';
    const char *name = path_file_name(path);
    int length = name - path > 1 ? (int)(name - path - 1) : (int)(name - path);
    (void)snprintf(found->folder, sizeof found->folder, "%s%.*s", base, length, path);
    (void)snprintf(found->name, sizeof found->name, "%s", name);
}

// Files of the same form may be stale, or belong to other containers that share the folder. The
// kernel knows which one this process has bound.
static bool find_bound_name(const struct target *target, struct runtime_socket *found)
{
    FILE *sockets = proc_open(target->process, "net/unix");
    if (!sockets)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    const char *path = NULL;
    while (!path && getline(&line, &capacity, sockets) > 0)
        path = own_socket_path(target, line);
    bool is_bound = path != NULL;
    if (is_bound)
        take_path(target, path, found);
    free(line);
    (void)fclose(sockets);
    return is_bound;
}

// Returns an errno.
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
    // Some sandboxes list no sockets.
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
