#include "agent/runtime/unload_guard.h"

#include <poll.h>
#include <stdatomic.h>

#include "agent/core/profiler.h"
#include "base/clock.h"

// A use or a rundown takes milliseconds, but either can stand behind another tool's rundown, which
// takes tens of seconds in a large program. Going on too early crashes the process.
#define LONGEST_WAIT_NS (120 * NS_PER_SECOND)

static atomic_uint_fast64_t unloads;
static atomic_uint_fast64_t held_until_ns;
// Odd during a use. An unload waits for the number to change, so a run of uses cannot starve it.
static atomic_uint_fast64_t steps[GUARD_USERS];

uint64_t unload_guard_count(void)
{
    return unloads;
}

void unload_guard_enter(enum guard_user user)
{
    steps[user] |= 1;
}

void unload_guard_leave(enum guard_user user)
{
    steps[user] += steps[user] & 1;
}

void unload_guard_hold(void)
{
    held_until_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_WAIT_NS;
}

void unload_guard_release(void)
{
    held_until_ns = 0;
}

// False if the time has come, or the process is ending.
static bool pause_before(uint64_t deadline_ns)
{
    if (profiler_is_shutting_down() || clock_ns(CLOCK_MONOTONIC) >= deadline_ns)
        return false;
    (void)poll(NULL, 0, 1);
    return true;
}

void unload_guard_wait(void)
{
    unloads++;
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_WAIT_NS;
    for (size_t user = 0; user < GUARD_USERS; user++) {
        uint64_t step = steps[user];
        while (step & 1 && steps[user] == step && pause_before(deadline_ns))
            continue;
    }
    while (clock_ns(CLOCK_MONOTONIC) < held_until_ns && pause_before(deadline_ns))
        continue;
}
