#include "agent/unload_guard.h"

#include "base/clock.h"

#include <poll.h>
#include <stdatomic.h>

// The wait has a limit in case the use needs a lock that the unloading thread holds.
enum {
    LONGEST_WAIT_MS = 1000
};

static atomic_uint_fast64_t voided_ns;
static atomic_bool is_in_use;

bool unload_guard_begin(uint64_t *guard, uint64_t quiet_ms)
{
    *guard = voided_ns;
    return clock_ns(CLOCK_MONOTONIC) - *guard >= quiet_ms * NS_PER_MS;
}

bool unload_guard_enter(uint64_t guard)
{
    is_in_use = true;
    return voided_ns == guard;
}

void unload_guard_leave(void)
{
    is_in_use = false;
}

void unload_guard_void(void)
{
    voided_ns = clock_ns(CLOCK_MONOTONIC);
    for (int waited = 0; is_in_use && waited < LONGEST_WAIT_MS; waited++)
        (void)poll(NULL, 0, 1);
}
