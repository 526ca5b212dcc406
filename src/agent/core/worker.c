#include "agent/core/worker.h"

#include "agent/core/lock.h"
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

struct worker {
    pthread_cond_t task_added;
    struct task *queue;
    bool is_running;
    size_t overdue; // abandoned tasks that are not done yet
};

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_done = PTHREAD_COND_INITIALIZER;
static struct worker usual = {.task_added = PTHREAD_COND_INITIALIZER};
static struct worker aside = {.task_added = PTHREAD_COND_INITIALIZER};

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

static void serve(struct worker *worker, const char *name)
{
    (void)prctl(PR_SET_NAME, name);
    lock(&queue_lock);
    for (;;) {
        while (!worker->queue)
            (void)pthread_cond_wait(&worker->task_added, &queue_lock);
        struct task *task = worker->queue;
        worker->queue = task->next;
        unlock(&queue_lock);
        task->job(task->argument);
        lock(&queue_lock);
        task->is_done = true;
        if (task->is_abandoned) {
            worker->overdue--;
            free(task);
        }
        (void)pthread_cond_broadcast(&task_done);
    }
}

static void *work(void *unused)
{
    serve(&usual, "jitledger-work");
    return unused;
}

static void *work_aside(void *unused)
{
    serve(&aside, "jitledger-aside");
    return unused;
}

static enum job_outcome call(struct worker *worker, worker_job *job, void *argument,
                             uint64_t limit_ms, bool queues_when_late)
{
    uint64_t end = clock_ns(CLOCK_REALTIME) + limit_ms * NS_PER_MS;
    struct timespec deadline = {(time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND)};
    struct task *task = calloc(1, sizeof *task);
    bool is_aside = worker == &aside;
    lock(&queue_lock);
    worker->is_running = worker->is_running || own_thread_start(is_aside ? work_aside : work);
    if (!task || !worker->is_running || (worker->overdue && !queues_when_late)) {
        unlock(&queue_lock);
        free(task);
        return JOB_REFUSED;
    }
    *task = (struct task){.job = job, .argument = argument};
    struct task **last = &worker->queue;
    while (*last)
        last = &(*last)->next;
    *last = task;
    (void)pthread_cond_signal(&worker->task_added);

    for (int error = 0; !task->is_done && !error;)
        error = pthread_cond_timedwait(&task_done, &queue_lock, &deadline);
    bool is_done = task->is_done;
    task->is_abandoned = !is_done;
    worker->overdue += !is_done;
    unlock(&queue_lock);
    if (is_done)
        free(task);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the worker frees an abandoned task
    return is_done ? JOB_DONE : JOB_OVERDUE;
}

bool worker_call_within(worker_job *job, void *argument, uint64_t limit_ms)
{
    return call(&usual, job, argument, limit_ms, true) == JOB_DONE;
}

enum job_outcome worker_call_unless_late(worker_job *job, void *argument, uint64_t limit_ms)
{
    return call(&usual, job, argument, limit_ms, false);
}

enum job_outcome worker_call_aside(worker_job *job, void *argument, uint64_t limit_ms)
{
    return call(&aside, job, argument, limit_ms, false);
}
