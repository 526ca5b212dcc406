#include "os/supervisor.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

void supervisor_adopt_orphans(void)
{
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void supervisor_close_inheritable(int kept)
{
    DIR *directory = opendir("/proc/self/fd");
    if (!directory)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(directory));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != kept && fcntl(descriptor, F_GETFD) == 0)
            (void)close(descriptor);
    }
    (void)closedir(directory);
}

int supervisor_open_signals(const sigset_t *signals)
{
    return signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

size_t supervisor_read_signals(int descriptor, struct received_signal batch[SIGNALS_PER_READ])
{
    struct signalfd_siginfo infos[SIGNALS_PER_READ];
    ssize_t size = read(descriptor, infos, sizeof infos);
    size_t count = size > 0 ? (size_t)size / sizeof *infos : 0;
    for (size_t i = 0; i < count; i++)
        batch[i] = (struct received_signal){.number = (int)infos[i].ssi_signo,
                                            .sender = (pid_t)infos[i].ssi_pid,
                                            .is_from_kernel = infos[i].ssi_code == SI_KERNEL};
    return count;
}

// Gives the number on one line of a process's status file, or 0.
static uint64_t status_number(const char *path, const char *label, int base)
{
    FILE *status = fopen(path, "re");
    if (!status)
        return 0;
    uint64_t number = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            number = strtoull(line + strlen(label), NULL, base);
    (void)fclose(status);
    return number;
}

uint64_t supervisor_pending_signals(pid_t pid)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/status", pid);
    // This line has the signals that are pending for the process as a whole, not for one thread.
    return status_number(path, "ShdPnd:", 16);
}

int supervisor_descriptor_slots(void)
{
    return (int)status_number("/proc/self/status", "FDSize:", 10);
}

void supervisor_keep_descriptor_slots(int slots, int any_descriptor)
{
    // The table's size is a power of two, and never falls when a descriptor is closed.
    int high = fcntl(any_descriptor, F_DUPFD_CLOEXEC, slots / 2);
    if (high >= 0)
        (void)close(high);
}

int supervisor_listen_abstract(const char *name, int type)
{
    // An abstract address is a zero byte and then the name, without a terminator.
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(name);
    if (length >= sizeof address.sun_path)
        return -1;
    memcpy(address.sun_path + 1, name, length);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
    int descriptor = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0 || (bind(descriptor, (struct sockaddr *)&address, size) == 0 &&
                           (type == SOCK_DGRAM || listen(descriptor, SOMAXCONN) == 0)))
        return descriptor;
    (void)close(descriptor);
    return -1;
}
