#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/self/fd"

bool file_describe(int descriptor, struct stat *status)
{
    return syscall(SYS_fstat, descriptor, status) == 0;
}

bool file_describe_at(int folder, const char *name, int flags, struct stat *status)
{
    return syscall(SYS_newfstatat, folder, name, status, flags) == 0;
}

void file_lock_as_writer(int descriptor)
{
    (void)fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
}

enum file_writer file_find_writer(int descriptor)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (descriptor < 0 || fcntl(descriptor, F_OFD_GETLK, &lock) != 0)
        return FILE_WRITER_UNKNOWN;
    return lock.l_type == F_UNLCK ? FILE_WRITER_ABSENT : FILE_WRITER_PRESENT;
}

int file_copy_contents(int from, int to, off_t size)
{
    for (off_t done = 0; done < size;) {
        ssize_t copied = sendfile(to, from, &done, (size_t)(size - done));
        if (copied == 0 || (copied < 0 && errno != EINTR))
            return copied ? errno : EIO;
    }
    return 0;
}

struct descriptor_path descriptor_path(int descriptor)
{
    struct descriptor_path path;
    (void)snprintf(path.text, sizeof path.text, OWN_DESCRIPTORS "/%d", descriptor);
    return path;
}

bool descriptor_paths_work(void)
{
    return access(OWN_DESCRIPTORS, F_OK) == 0;
}

bool descriptor_file_name(int descriptor, char *path, size_t capacity)
{
    ssize_t size = readlink(descriptor_path(descriptor).text, path, capacity - 1);
    path[size > 0 ? size : 0] = '\0';
    return size > 0;
}
