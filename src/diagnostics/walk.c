#include "diagnostics/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

int walk_open(int root, const char *path, int flags)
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
