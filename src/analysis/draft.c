#include "analysis/draft.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static int choose_temporary(struct draft *draft)
{
    int size = snprintf(draft->temporary, sizeof draft->temporary, "%.*s.jitledger-%" PRIx64 ".tmp",
                        folder_length(draft->path), draft->path, clock_ns(CLOCK_REALTIME));
    if (size >= 0 && (size_t)size < sizeof draft->temporary)
        return 0;
    draft->temporary[0] = '\0';
    return ENAMETOOLONG;
}

// A file without a name leaves nothing behind, even after SIGKILL. Naming it later takes /proc.
static int open_nameless(const char *path, mode_t mode)
{
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    if (access("/proc/self/fd", F_OK) != 0)
        return -1;
    return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

static int open_named(struct draft *draft, mode_t mode)
{
    int failure = choose_temporary(draft);
    if (failure)
        return failure;
    draft->descriptor = open(draft->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (draft->descriptor >= 0)
        return 0;
    draft->temporary[0] = '\0';
    return errno;
}

int draft_open(struct draft *draft, const char *path, mode_t mode)
{
    draft->descriptor = -1;
    draft->temporary[0] = '\0';
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !path[folder_length(path)]))
        return errno;
    if (exists && !S_ISREG(old.st_mode))
        return S_ISDIR(old.st_mode) ? EISDIR : ESPIPE;
    if (exists && !realpath(path, draft->path))
        return errno;
    if (!exists)
        (void)snprintf(draft->path, sizeof draft->path, "%s", path);

    draft->descriptor = open_nameless(draft->path, mode);
    int failure = draft->descriptor < 0 ? open_named(draft, mode) : 0;
    if (!failure && exists) // some file systems have no modes
        (void)fchmod(draft->descriptor, old.st_mode & mode);
    return failure;
}

static int give_temporary_name(struct draft *draft)
{
    char nameless[32];
    (void)snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", draft->descriptor);
    int failure = choose_temporary(draft);
    if (!failure && linkat(AT_FDCWD, nameless, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) != 0)
        failure = errno;
    return failure;
}

int draft_publish(struct draft *draft)
{
    // Only an older file has anything to lose in a power cut, and a sync takes milliseconds.
    bool replaces = access(draft->path, F_OK) == 0;
    int failure = replaces && fsync(draft->descriptor) != 0 ? errno : 0;
    if (!failure && !draft->temporary[0])
        failure = give_temporary_name(draft);
    if (close(draft->descriptor) != 0 && !failure)
        failure = errno;
    draft->descriptor = -1;
    if (!failure && rename(draft->temporary, draft->path) != 0)
        failure = errno;
    if (!failure)
        draft->temporary[0] = '\0';
    draft_discard(draft);
    return failure;
}

void draft_discard(struct draft *draft)
{
    if (draft->descriptor >= 0)
        (void)close(draft->descriptor);
    draft->descriptor = -1;
    if (draft->temporary[0])
        (void)unlink(draft->temporary);
    draft->temporary[0] = '\0';
}

int descriptor_write_whole(int descriptor, struct span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(descriptor, bytes.data + done, bytes.size - done));
        if (written <= 0)
            return written ? errno : EIO;
        done += (size_t)written;
    }
    return 0;
}

int draft_save(const char *path, mode_t mode, struct span bytes)
{
    // The kernel answers a write past this limit with a fatal signal.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size > limit.rlim_cur)
        return EFBIG;
    struct draft draft;
    int failure = draft_open(&draft, path, mode);
    if (!failure)
        failure = descriptor_write_whole(draft.descriptor, bytes);
    if (!failure)
        return draft_publish(&draft);
    draft_discard(&draft);
    return failure;
}
