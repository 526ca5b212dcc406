#include "agent/worker.h"

#include "agent/lock.h"
#include "base/clock.h"

#include <stdlib.h>
#include <sys/prctl.h>

struct task {
    struct task *next;
    worker_job *job;
    void *argument;
    bool is_done;
    bool is_abandoned; // the worker frees it
};

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_added = PTHREAD_COND_INITIALIZER;
static pthread_cond_t task_done = PTHREAD_COND_INITIALIZER;
static struct task *queue;
static bool is_running;

bool own_thread_start(void *(*body)(void *))
{
    sigset_t all, before;
    pthread_attr_t attributes;
    pthread_t thread;
    (void)sigfillset(&all);
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, &attributes, body, NULL);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
    return error == 0;
}

static void *work(void *unused)
{
    (void)prctl(PR_SET_NAME, "jitledger-work");
    lock(&queue_lock);
    for (;;) {
        while (!queue)
            (void)pthread_cond_wait(&task_added, &queue_lock);
        struct task *task = queue;
        queue = task->next;
        unlock(&queue_lock);
        task->job(task->argument);
        lock(&queue_lock);
        task->is_done = true;
        if (task->is_abandoned)
            free(task);
        (void)pthread_cond_broadcast(&task_done);
    }
    return unused;
}

static bool call(worker_job *job, void *argument, const struct timespec *deadline)
{
    struct task *task = calloc(1, sizeof *task);
    lock(&queue_lock);
    is_running = is_running || own_thread_start(work);
    if (!task || !is_running) {
        unlock(&queue_lock);
        free(task);
        return false;
    }
    *task = (struct task){.job = job, .argument = argument};
    struct task **end = &queue;
    while (*end)
        end = &(*end)->next;
    *end = task;
    (void)pthread_cond_signal(&task_added);

    for (int error = 0; !task->is_done && !error;)
        error = deadline ? pthread_cond_timedwait(&task_done, &queue_lock, deadline)
                         : pthread_cond_wait(&task_done, &queue_lock);
    bool is_done = task->is_done;
    task->is_abandoned = !is_done;
    unlock(&queue_lock);
    if (is_done)
        free(task);
    return is_done; // NOLINT(clang-analyzer-unix.Malloc): the worker frees an abandoned task
}

bool worker_call(worker_job *job, void *argument)
{
    return call(job, argument, NULL);
}

bool worker_call_within(worker_job *job, void *argument, uint64_t limit_ms)
{
    uint64_t end = clock_ns(CLOCK_REALTIME) + limit_ms * NS_PER_MS;
    struct timespec deadline = {(time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND)};
    return call(job, argument, &deadline);
}
