#include "os/atomic_file.h"

#include "base/clock.h"
#include "os/files.h"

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

static int choose_temporary(struct atomic_file *file)
{
    int size = snprintf(file->temporary, sizeof file->temporary, "%.*s.jitledger-%" PRIx64 ".tmp",
                        folder_length(file->path), file->path, clock_ns(CLOCK_REALTIME));
    if (size >= 0 && (size_t)size < sizeof file->temporary)
        return 0;
    file->temporary[0] = '\0';
    return ENAMETOOLONG;
}

// A file without a name leaves nothing behind, even after SIGKILL. It can be given a name later
// only through its descriptor's path.
static int open_nameless(const char *path, mode_t mode)
{
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    if (!descriptor_paths_work())
        return -1;
    return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

static int open_named(struct atomic_file *file, mode_t mode)
{
    int failure = choose_temporary(file);
    if (failure)
        return failure;
    file->descriptor = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file->descriptor >= 0)
        return 0;
    file->temporary[0] = '\0';
    return errno;
}

int atomic_file_open(struct atomic_file *file, const char *path, mode_t mode)
{
    file->descriptor = -1;
    file->temporary[0] = '\0';
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !path[folder_length(path)]))
        return errno;
    if (exists && !S_ISREG(old.st_mode))
        return S_ISDIR(old.st_mode) ? EISDIR : ESPIPE;
    if (exists && !realpath(path, file->path))
        return errno;
    if (!exists)
        (void)snprintf(file->path, sizeof file->path, "%s", path);

    file->descriptor = open_nameless(file->path, mode);
    int failure = file->descriptor < 0 ? open_named(file, mode) : 0;
    if (!failure && exists) // some file systems have no modes
        (void)fchmod(file->descriptor, old.st_mode & mode);
    return failure;
}

static int give_temporary_name(struct atomic_file *file)
{
    struct descriptor_path nameless = descriptor_path(file->descriptor);
    int failure = choose_temporary(file);
    if (!failure &&
        linkat(AT_FDCWD, nameless.text, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) != 0)
        failure = errno;
    return failure;
}

int atomic_file_publish(struct atomic_file *file)
{
    // A sync takes milliseconds, so it is made only where a power cut could lose an older file.
    bool replaces = access(file->path, F_OK) == 0;
    int failure = replaces && fsync(file->descriptor) != 0 ? errno : 0;
    if (!failure && !file->temporary[0])
        failure = give_temporary_name(file);
    if (close(file->descriptor) != 0 && !failure)
        failure = errno;
    file->descriptor = -1;
    if (!failure && rename(file->temporary, file->path) != 0)
        failure = errno;
    if (!failure)
        file->temporary[0] = '\0';
    atomic_file_discard(file);
    return failure;
}

void atomic_file_discard(struct atomic_file *file)
{
    if (file->descriptor >= 0)
        (void)close(file->descriptor);
    file->descriptor = -1;
    if (file->temporary[0])
        (void)unlink(file->temporary);
    file->temporary[0] = '\0';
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

int atomic_file_save(const char *path, mode_t mode, struct span bytes)
{
    // The kernel answers a write past this limit with a fatal signal.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size > limit.rlim_cur)
        return EFBIG;
    struct atomic_file file;
    int failure = atomic_file_open(&file, path, mode);
    if (!failure)
        failure = descriptor_write_whole(file.descriptor, bytes);
    if (!failure)
        return atomic_file_publish(&file);
    atomic_file_discard(&file);
    return failure;
}
