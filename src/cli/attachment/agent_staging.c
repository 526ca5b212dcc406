#include "cli/attachment/agent_staging.h"

#include "cli/common/agent_path.h"
#include "cli/obstacles/obstacles_files.h"
#include "cli/obstacles/obstacles_process.h"
#include "control/launch.h"
#include "control/messages.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    FOLDER_MODE = 0700,
    LIBRARY_MODE = 0500,
    SUFFIX_MASK = 0xFFFFFF
};

static bool allows_execution(int descriptor)
{
    struct statvfs system;
    return fstatvfs(descriptor, &system) != 0 || !(system.f_flag & ST_NOEXEC);
}

// Returns 0 or an errno.
static int copy_library(int library, int folder)
{
    struct stat status;
    if (fstat(library, &status) != 0)
        return errno;
    int copy = openat(folder, AGENT_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, LIBRARY_MODE);
    if (copy < 0)
        return errno;
    int cause =
        fchmod(copy, LIBRARY_MODE) == 0 ? file_copy_contents(library, copy, status.st_size) : errno;
    return close(copy) != 0 && !cause ? errno : cause;
}

// Returns NULL on success, and otherwise the reason. The folder is named like a control folder and
// is locked, so that the next attach can remove it if this command is killed.
static const char *stage_in(struct agent_staging *staging, const struct target *target,
                            const char *place, int library)
{
    uint32_t suffix = 0;
    if (getrandom(&suffix, sizeof suffix, GRND_NONBLOCK) < 0)
        suffix = (uint32_t)getpid();
    (void)snprintf(staging->name, sizeof staging->name, CONTROL_FOLDER_PREFIX "%d-%06x",
                   target->inner_pid, suffix & SUFFIX_MASK);
    if (snprintf(staging->path, sizeof staging->path, "%s/%s/" AGENT_FILE, place, staging->name) >=
        (int)sizeof staging->path)
        return strerror(ENAMETOOLONG);
    staging->parent = target_open_path(target, place, O_RDONLY | O_DIRECTORY);
    if (staging->parent < 0)
        return strerror(errno);
    if (!allows_execution(staging->parent))
        return "mounted noexec";
    if (mkdirat(staging->parent, staging->name, FOLDER_MODE) != 0)
        return strerror(errno);
    staging->folder =
        openat(staging->parent, staging->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (staging->folder >= 0)
        (void)flock(staging->folder, LOCK_EX | LOCK_NB);
    int cause = staging->folder < 0 ? errno : copy_library(library, staging->folder);
    return cause ? strerror(cause) : NULL;
}

// `faults` gets what is wrong with each place.
static bool stage_anywhere(struct agent_staging *staging, const struct target *target, int library,
                           struct buffer *faults)
{
    const char *places[MOST_STAGING_FOLDERS];
    size_t count = obstacles_staging_folders(target, places);
    for (size_t i = 0; i < count; i++) {
        const char *fault = strerror(EPERM);
        if (target_impersonate(target)) {
            fault = stage_in(staging, target, places[i], library);
            target_stop_impersonating(target);
        }
        if (!fault)
            return true;
        agent_staging_remove(staging, target);
        buffer_printf(faults, "%s%s: %s", faults->size ? "; " : "", places[i], fault);
    }
    return false;
}

bool agent_staging_make(struct agent_staging *staging, const struct target *target,
                        struct error *error)
{
    *staging = (struct agent_staging){.parent = -1, .folder = -1};
    char original[PATH_MAX];
    if (!agent_path_find(obstacles_machine(target), original, error))
        return false;
    int library = open(original, O_RDONLY | O_CLOEXEC);
    if (library < 0)
        return error_set(error, "cannot read the agent %s: %s.\nInstall jitledger again.", original,
                         strerror(errno));

    struct buffer faults = {0};
    bool is_ready = stage_anywhere(staging, target, library, &faults);
    if (!is_ready) {
        (void)snprintf(staging->path, sizeof staging->path, "%s", original);
        is_ready = obstacles_allow_in_place(target, original) ||
                   error_set(error,
                             "process %d has no folder from which it could load the agent (%s).\n"
                             "Give it a TMPDIR that it can write and that is not mounted noexec.",
                             target->pid, buffer_text(&faults));
    }
    buffer_free(&faults);
    (void)close(library);
    return is_ready;
}

void agent_staging_remove(struct agent_staging *staging, const struct target *target)
{
    if (staging->folder >= 0) {
        if (target_impersonate(target)) {
            (void)unlinkat(staging->folder, AGENT_FILE, 0);
            (void)unlinkat(staging->parent, staging->name, AT_REMOVEDIR);
            target_stop_impersonating(target);
        }
        (void)close(staging->folder);
    }
    if (staging->parent >= 0)
        (void)close(staging->parent);
    staging->folder = staging->parent = -1;
}
