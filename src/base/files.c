#include "base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool file_describe(int descriptor, struct stat *status)
{
    return syscall(SYS_fstat, descriptor, status) == 0;
}

bool file_describe_at(int folder, const char *name, int flags, struct stat *status)
{
    return syscall(SYS_newfstatat, folder, name, status, flags) == 0;
}

int file_above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    (void)close(descriptor);
    return moved;
}

void folder_remove(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        if (descriptor >= 0)
            (void)close(descriptor);
        return;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        (void)unlinkat(descriptor, entry->d_name, 0);
    (void)closedir(folder);
    (void)rmdir(path);
}
