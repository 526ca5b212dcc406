#include "agent/journal/size_cap.h"

#include "agent/core/lock.h"
#include "record/retention.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t cap_lock = PTHREAD_MUTEX_INITIALIZER;
static char folder[PATH_MAX];
static uint64_t limit;
static atomic_uint new_segments;

void size_cap_set(const char *recording, uint64_t max_bytes)
{
    lock(&cap_lock);
    bool fits = recording && strlen(recording) < sizeof folder;
    (void)snprintf(folder, sizeof folder, "%s", fits ? recording : "");
    limit = max_bytes;
    new_segments = 0;
    unlock(&cap_lock);
}

void size_cap_note_segment(void)
{
    new_segments++;
}

// Trims if that many segments are new, unless another thread is already trimming.
static void trim_after(unsigned segments)
{
    if (new_segments < segments || pthread_mutex_trylock(&cap_lock) != 0)
        return;
    new_segments = 0;
    if (folder[0])
        retention_enforce(folder, limit);
    unlock(&cap_lock);
}

void size_cap_enforce(void)
{
    trim_after(1);
}

void size_cap_catch_up(void)
{
    trim_after(2);
}
