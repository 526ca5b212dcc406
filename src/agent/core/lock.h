// Short names for taking and releasing a mutex. The agent never holds one across a call into the
// runtime: that call may wait for a garbage collection, which in turn waits for a thread that wants
// the lock.
#pragma once

#include "os/glibc.h"

static inline void lock(pthread_mutex_t *mutex)
{
    (void)pthread_mutex_lock(mutex);
}

static inline void unlock(pthread_mutex_t *mutex)
{
    (void)pthread_mutex_unlock(mutex);
}
