#include "os/mapped_file.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static struct mapped_file *volatile files;

// When this returns, the instruction that failed runs again.
static void on_missing_page(int number, siginfo_t *info, UNUSED void *context)
{
    uint8_t *address = info->si_addr;
    uint8_t *page = address - (uintptr_t)address % (uintptr_t)getpagesize();
    for (const struct mapped_file *file = files; file && info->si_code > 0; file = file->next)
        if ((uintptr_t)address - (uintptr_t)file->bytes.data < file->bytes.size &&
            mmap(page, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
            return;
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

// A fault kills the process, handler or not, while its signal is blocked.
static bool catch_missing_pages(void)
{
    sigset_t signals;
    (void)sigemptyset(&signals);
    (void)sigaddset(&signals, SIGBUS);
    struct sigaction action = {.sa_sigaction = on_missing_page, .sa_flags = SA_SIGINFO};
    return sigaction(SIGBUS, &action, NULL) == 0 && sigprocmask(SIG_UNBLOCK, &signals, NULL) == 0;
}

bool mapped_file_open(struct mapped_file *file, int descriptor, size_t size)
{
    if (!files && !catch_missing_pages())
        return false;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    *file = (struct mapped_file){{bytes, size}, files};
    files = file;
    return true;
}

void mapped_file_close(struct mapped_file *file)
{
    if (!file->bytes.data)
        return;
    struct mapped_file *volatile *link = &files;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    (void)munmap((void *)file->bytes.data, file->bytes.size);
    *file = (struct mapped_file){0};
}
