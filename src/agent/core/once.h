// Keeps a session from recording one thing twice, by remembering its key. Each user owns a static
// `struct once`, and any thread may ask it.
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

// True the first time that the open session sees this key. A full set forgets all its keys, so a
// thing may be recorded again, but is never left out.
bool once_is_first(struct once *once, uint64_t key);
