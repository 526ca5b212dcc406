// Short names for mutexes and conditions. The agent never holds a mutex across a call into the
// runtime: that call may wait for a garbage collection, which in turn waits for a thread that wants
// the lock.
#pragma once

#include "base/clock.h"
#include "os/glibc.h"

#include <stdbool.h>

static inline void lock(pthread_mutex_t *mutex)
{
    (void)pthread_mutex_lock(mutex);
}

static inline void unlock(pthread_mutex_t *mutex)
{
    (void)pthread_mutex_unlock(mutex);
}

// Its deadlines are on the monotonic clock, so that setting the time cannot lengthen a wait.
static inline void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    (void)pthread_condattr_init(&attributes);
    (void)pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    (void)pthread_cond_init(condition, &attributes);
}

#define NO_DEADLINE UINT64_MAX

// False once the deadline has passed.
static inline bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  uint64_t deadline_ns)
{
    if (deadline_ns == NO_DEADLINE)
        return pthread_cond_wait(condition, mutex) == 0;
    struct timespec deadline = {(time_t)(deadline_ns / NS_PER_SECOND),
                                (long)(deadline_ns % NS_PER_SECOND)};
    return pthread_cond_timedwait(condition, mutex, &deadline) == 0;
}
