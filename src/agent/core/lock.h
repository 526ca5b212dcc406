// The agent's locks. None is ever held across a call into the runtime, which may wait for a
// garbage collection that in turn waits for a thread that wants the lock.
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
