#include "agent/core/worker.h"

#include "agent/core/lock.h"
#include "base/clock.h"
#include "os/own_threads.h"

#include <stdlib.h>

struct task {
    struct task *next;
    worker_job *job;
    void *argument;
    bool is_done;
    bool is_abandoned; // its caller has stopped waiting, so the worker frees it
};

struct worker {
    pthread_cond_t task_added;
    struct task *queue;
    bool is_running;
    size_t overdue; // abandoned tasks that are not done yet
};

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_done;
static struct worker primary = {.task_added = PTHREAD_COND_INITIALIZER};
static struct worker spare = {.task_added = PTHREAD_COND_INITIALIZER};

static void serve(struct worker *worker, const char *name)
{
    own_thread_set_name(name);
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
    serve(&primary, "jitledger-work");
    return unused;
}

static void *work_as_spare(void *unused)
{
    serve(&spare, "jitledger-aside");
    return unused;
}

static enum job_outcome call(struct worker *worker, worker_job *job, void *argument,
                             uint64_t limit_ms, bool queues_when_late)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + limit_ms * NS_PER_MS;
    struct task *task = calloc(1, sizeof *task);
    bool is_spare = worker == &spare;
    lock(&queue_lock);
    if (!primary.is_running && !spare.is_running)
        condition_init(&task_done);
    worker->is_running = worker->is_running || own_thread_start(is_spare ? work_as_spare : work);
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

    while (!task->is_done && condition_wait(&task_done, &queue_lock, deadline_ns))
        continue;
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
    return call(&primary, job, argument, limit_ms, true) == JOB_DONE;
}

enum job_outcome worker_call_unless_late(worker_job *job, void *argument, uint64_t limit_ms)
{
    return call(&primary, job, argument, limit_ms, false);
}

enum job_outcome worker_call_on_spare(worker_job *job, void *argument, uint64_t limit_ms)
{
    return call(&spare, job, argument, limit_ms, false);
}
