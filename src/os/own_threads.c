#include "os/own_threads.h"

#include "base/clock.h"
#include "os/glibc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    // The runtime collects garbage on our threads, for which musl's usual 128 KiB are too few.
    THREAD_STACK_BYTES = 8 << 20,
    // Linux keeps at least this much free for the first thread's stack.
    STACK_GAP_BYTES = 128 << 20,
};

uint64_t own_thread_id(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

bool own_thread_name(char name[THREAD_NAME_SIZE])
{
    memset(name, 0, THREAD_NAME_SIZE);
    return prctl(PR_GET_NAME, name) == 0;
}

void own_thread_set_name(const char *name)
{
    (void)prctl(PR_SET_NAME, name);
}

// For the first thread, musl tells only how far the stack has grown yet.
static size_t full_stack_size(size_t told)
{
    struct rlimit limit;
    if (own_thread_id() != (uint64_t)getpid() || getrlimit(RLIMIT_STACK, &limit) != 0)
        return told;
    size_t allowed = limit.rlim_cur < STACK_GAP_BYTES ? limit.rlim_cur : STACK_GAP_BYTES;
    return told < allowed / 2 ? allowed : told;
}

bool own_thread_stack(uintptr_t *low, uintptr_t *high)
{
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    bool is_known = pthread_attr_getstack(&attributes, &start, &size) == 0;
    if (is_known) {
        *high = (uintptr_t)start + size;
        *low = *high - full_stack_size(size);
    }
    (void)pthread_attr_destroy(&attributes);
    return is_known;
}

unsigned own_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 0 : (unsigned)CPU_COUNT(&allowed);
}

bool own_thread_start(void *(*body)(void *))
{
    sigset_t all, before;
    pthread_attr_t attributes;
    pthread_t thread;
    (void)sigfillset(&all);
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    (void)pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, &attributes, body, NULL);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
    return error == 0;
}

bool own_thread_is_named(uint64_t id, const char *name)
{
    char text[64];
    (void)snprintf(text, sizeof text, "/proc/self/task/%llu/comm", (unsigned long long)id);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, text, sizeof text);
    (void)close(file);
    // The name ends in a newline there.
    return size == (ssize_t)strlen(name) + 1 && memcmp(text, name, strlen(name)) == 0;
}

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

static uint64_t work_of(int threads, const char *id, const char *name_field)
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
    char state = name[strlen(name_field)];
    return state == 'S' ? clock_ns(clock_of_thread(id)) : THREADS_RUNNING;
}

uint64_t own_threads_work(const char *name)
{
    // This is how the name stands in a thread's stat file, just before the thread's state.
    char name_field[THREAD_NAME_SIZE + sizeof " () "];
    (void)snprintf(name_field, sizeof name_field, " (%s) ", name);
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *threads = folder < 0 ? NULL : fdopendir(folder);
    if (!threads) {
        if (folder >= 0)
            (void)close(folder);
        return 0;
    }
    uint64_t total = 0;
    for (const struct dirent *entry = NULL;
         total != THREADS_RUNNING && (entry = readdir(threads));) {
        uint64_t work = work_of(folder, entry->d_name, name_field);
        total = work == THREADS_RUNNING ? work : total + work;
    }
    (void)closedir(threads);
    return total;
}
