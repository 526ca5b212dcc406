#include "os/root_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_RESOLVE_ATTEMPTS = 16
};

static int open_step(int folder, const char *step, size_t length, int flags)
{
    char name[NAME_MAX + 1] = ".";
    if (length > NAME_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    if (length) {
        memcpy(name, step, length);
        name[length] = '\0';
    }
    if (strcmp(name, "..") == 0) {
        errno = EXDEV;
        return -1;
    }
    return openat(folder, name, flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

int root_path_open_stepwise(int root, const char *path, int flags)
{
    for (int folder = root;;) {
        path += strspn(path, "/");
        size_t length = strcspn(path, "/");
        bool is_last = !path[length + strspn(path + length, "/")];
        int next = open_step(folder, path, length, is_last ? flags : O_PATH | O_DIRECTORY);
        int cause = errno;
        if (folder != root)
            (void)close(folder);
        errno = cause;
        if (is_last || next < 0)
            return next;
        folder = next;
        path += length;
    }
}

int root_path_open(int root, const char *path, int flags)
{
    // O_NONBLOCK keeps the call from waiting for the other end of a FIFO.
    flags |= O_CLOEXEC | (flags & O_PATH ? 0 : O_NOCTTY | O_NONBLOCK);
    struct open_how how = {
        .flags = (unsigned)flags,
        .mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? S_IRUSR | S_IWUSR : 0,
        .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
    };
    long file = -1;
    // EAGAIN means that something was renamed or mounted meanwhile.
    for (int i = 0; i < MOST_RESOLVE_ATTEMPTS; i++)
        if ((file = syscall(SYS_openat2, root, path, &how, sizeof how)) >= 0 || errno != EAGAIN)
            break;
    // Older seccomp profiles answer EPERM to a call that they do not know.
    return file < 0 && (errno == ENOSYS || errno == EPERM)
               ? root_path_open_stepwise(root, path, flags)
               : (int)file;
}
