#include "cli/attachment/control_folder.h"

#include "base/files.h"
#include "control/launch.h"
#include "control/messages.h"
#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC,
    // A younger folder without a socket may still be being set up.
    ABANDONED_AFTER_SECONDS = 300
};

static int open_temporary_folder(const struct target *target)
{
    return target_open_path(target, target_temporary_folder(target), O_RDONLY | O_DIRECTORY);
}

// Opens the next folder that is named for the target and belongs to its user; -1 past the last.
static int next_folder(DIR *listing, const struct target *target, const char **name,
                       struct stat *status)
{
    char prefix[32];
    (void)snprintf(prefix, sizeof prefix, CONTROL_FOLDER_PREFIX "%d-", target->inner_pid);
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        if (!span_starts_with(span_of(entry->d_name), prefix) ||
            strlen(entry->d_name) != strlen(prefix) + strlen("XXXXXX"))
            continue;
        int folder = openat(dirfd(listing), entry->d_name, FOLDER_FLAGS);
        if (folder < 0)
            continue;
        *name = entry->d_name;
        if (fstat(folder, status) == 0 && status->st_uid == target->uid)
            return folder;
        (void)close(folder);
    }
    return -1;
}

int control_folder_connect(struct control_folder *folder, const struct target *target)
{
    if (!target_impersonate(target))
        return -1;
    DIR *listing = folder_list(open_temporary_folder(target));
    const char *name = NULL;
    struct stat status;
    int socket = -1;
    for (int each = -1;
         listing && socket < 0 && (each = next_folder(listing, target, &name, &status)) >= 0;) {
        socket = target_connect(target, each, CONTROL_SOCKET_NAME);
        (void)close(each);
    }
    if (socket >= 0) {
        control_folder_close(folder);
        folder->parent = fcntl(dirfd(listing), F_DUPFD_CLOEXEC, 0);
        (void)snprintf(folder->name, sizeof folder->name, "%s", name);
    }
    if (listing)
        (void)closedir(listing);
    target_stop_impersonating(target);
    return socket;
}

void control_folder_close(struct control_folder *folder)
{
    if (folder->parent >= 0)
        (void)close(folder->parent);
    folder->parent = -1;
}

// Each mirror holds a shared lock on its spool, so the last to finish removes it.
static void remove_spool(int parent, const char *name)
{
    DIR *listing = folder_list(openat(parent, name, FOLDER_FLAGS));
    if (!listing)
        return;
    if (flock(dirfd(listing), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        for (const struct dirent *entry = NULL; (entry = readdir(listing));)
            (void)unlinkat(dirfd(listing), entry->d_name, 0);
        (void)unlinkat(parent, name, AT_REMOVEDIR);
    }
    (void)closedir(listing);
}

static void remove_folder(int parent, const char *name)
{
    DIR *listing = folder_list(openat(parent, name, FOLDER_FLAGS));
    if (!listing)
        return;
    uint64_t pid = 0, started = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));)
        if (folder_parse_process_name(entry->d_name, &pid, &started))
            remove_spool(dirfd(listing), entry->d_name);
    (void)unlinkat(dirfd(listing), CONTROL_SOCKET_NAME, 0);
    (void)unlinkat(dirfd(listing), AGENT_FILE, 0);
    (void)closedir(listing);
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

void control_folder_remove(const struct control_folder *folder, const struct target *target)
{
    if (folder->parent < 0 || !target_impersonate(target))
        return;
    remove_folder(folder->parent, folder->name);
    target_stop_impersonating(target);
}

// Processes in containers that share a TMPDIR may all be pid 1. So a folder is stale only if nobody
// listens on its socket.
static bool is_stale(const struct target *target, int folder, const struct stat *status)
{
    int socket = target_connect(target, folder, CONTROL_SOCKET_NAME);
    if (socket >= 0) {
        (void)close(socket);
        return false;
    }
    return errno == ECONNREFUSED ||
           (errno == ENOENT && time(NULL) - status->st_mtime > ABANDONED_AFTER_SECONDS);
}

// A command locks the folder before it puts a copy of the agent there, so a copy in an unlocked
// folder is abandoned.
static bool is_abandoned_copy(const struct target *target, int folder, const struct stat *status)
{
    (void)target;
    (void)status;
    struct stat copy;
    return fstatat(folder, AGENT_FILE, &copy, AT_SYMLINK_NOFOLLOW) == 0 &&
           flock(folder, LOCK_EX | LOCK_NB) == 0;
}

static bool remove_each(const struct target *target,
                        bool (*is_unused)(const struct target *, int, const struct stat *))
{
    if (!target_impersonate(target))
        return false;
    bool has_found = false;
    DIR *listing = folder_list(open_temporary_folder(target));
    const char *name = NULL;
    struct stat status;
    for (int each = -1; listing && (each = next_folder(listing, target, &name, &status)) >= 0;) {
        if (is_unused(target, each, &status)) {
            remove_folder(dirfd(listing), name);
            has_found = true;
        }
        (void)close(each);
    }
    if (listing)
        (void)closedir(listing);
    target_stop_impersonating(target);
    return has_found;
}

void control_folder_remove_stale(const struct target *target)
{
    (void)remove_each(target, is_stale);
}

// An agent whose empty folder is taken away makes another, so this cannot harm a live one.
static bool is_stale_or_empty(const struct target *target, int folder, const struct stat *status)
{
    DIR *listing = folder_list(openat(folder, ".", FOLDER_FLAGS));
    size_t entries = 0;
    while (listing && readdir(listing))
        entries++;
    if (listing)
        (void)closedir(listing);
    return (listing && entries <= 2) || is_stale(target, folder, status);
}

void control_folder_remove_unfinished(const struct target *target)
{
    (void)remove_each(target, is_stale_or_empty);
}

bool control_folder_remove_abandoned_copies(const struct target *target)
{
    return remove_each(target, is_abandoned_copy);
}
