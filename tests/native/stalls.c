// For LD_PRELOAD. While the file that STALL_WRITES names exists, nothing that changes a
// recording returns, as on a disk that hangs. STALL_WORKER does the same to the reads of the
// agent's worker. A thread that is held says so by appending a byte to that file.
#undef _FORTIFY_SOURCE // it defines pread in line
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static void stall(const char *variable)
{
    const char *path = getenv(variable);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    (void)!write(file, "x", 1);
    (void)close(file);
    while (access(path, F_OK) == 0)
        (void)poll(NULL, 0, 5);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    char link[64];
    char path[4096] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/recording/"))
        stall("STALL_WRITES");
    return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

EXPORTED int mkdir(const char *path, mode_t mode)
{
    if (strstr(path, "/recording/"))
        stall("STALL_WRITES");
    return mkdirat(AT_FDCWD, path, mode);
}

EXPORTED ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    char name[17] = "";
    if (prctl(PR_GET_NAME, name) == 0 && strcmp(name, "jitledger-work") == 0)
        stall("STALL_WORKER");
    return syscall(SYS_pread64, descriptor, bytes, size, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
