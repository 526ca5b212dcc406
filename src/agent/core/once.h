// Keeps a session from recording one thing twice. Thread-safe.
#pragma once

#include "agent/core/lock.h"
#include "base/map.h"

struct once {
    pthread_mutex_t lock;
    uint64_t session;
    struct map seen;
};

#define ONCE_INITIALIZER                  \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

// Its memory is bounded: when that is full it forgets, so things repeat but none is left out.
bool once_is_first(struct once *once, uint64_t key);
