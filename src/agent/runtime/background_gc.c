#include "agent/runtime/background_gc.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// How the name stands in a thread's stat file, just before its state.
static const char name_field[] = " (.NET BGC) ";

// Linux derives the id of a thread's processor clock from the thread's id.
static clockid_t clock_of_thread(const char *digits)
{
    enum {
        PER_THREAD_SCHEDULER_CLOCK = 6
    };
    unsigned id = 0;
    for (; *digits; digits++)
        id = id * 10 + (unsigned)(*digits - '0');
    return (clockid_t)(~id << 3 | PER_THREAD_SCHEDULER_CLOCK);
}

static uint64_t work_of(int threads, const char *id)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%.32s/stat", id);
    int file = *id == '.' ? -1 : openat(threads, text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, text, sizeof text - 1);
    (void)close(file);
    text[size > 0 ? size : 0] = '\0';
    const char *name = strstr(text, name_field);
    if (!name)
        return 0;
    char state = name[sizeof name_field - 1];
    return state == 'S' ? clock_ns(clock_of_thread(id)) : BACKGROUND_GC_RUNNING;
}

uint64_t background_gc_work(void)
{
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *threads = folder < 0 ? NULL : fdopendir(folder);
    if (!threads) {
        if (folder >= 0)
            (void)close(folder);
        return 0;
    }
    uint64_t total = 0;
    for (const struct dirent *entry = NULL;
         total != BACKGROUND_GC_RUNNING && (entry = readdir(threads));) {
        uint64_t work = work_of(folder, entry->d_name);
        total = work == BACKGROUND_GC_RUNNING ? work : total + work;
    }
    (void)closedir(threads);
    return total;
}
