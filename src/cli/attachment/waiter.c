#include "cli/attachment/waiter.h"

#include "base/clock.h"

#include <poll.h>

// Shorter stops are ignored, because a tracer stops a process many times a second, for a moment
// each.
#define LONGEST_STOP_NS (2 * NS_PER_SECOND)

static bool is_stopped(const struct target *target)
{
    enum process_state state = process_read_state(target->process, NULL);
    return state == PROCESS_STOPPED || state == PROCESS_TRACED;
}

void waiter_begin(struct waiter *waiter, const char *purpose, unsigned seconds)
{
    waiter->purpose = purpose;
    waiter->seconds = seconds;
    waiter->begun_ns = waiter->seen_running_ns = clock_ns(CLOCK_MONOTONIC);
}

bool waiter_may_go_on(struct waiter *waiter, struct error *error)
{
    int pid = waiter->target->pid;
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (waiter->target->is_interrupted && *waiter->target->is_interrupted)
        return error_set(error, "interrupted while waiting for process %d to %s.", pid,
                         waiter->purpose);
    if (!target_is_alive(waiter->target))
        return error_set(error, "process %d ended while jitledger was waiting for it to %s.", pid,
                         waiter->purpose);
    if (!is_stopped(waiter->target))
        waiter->seen_running_ns = now;
    if (now - waiter->seen_running_ns > LONGEST_STOP_NS)
        return error_set(error,
                         "process %d is stopped, so it cannot %s.\n"
                         "Let it go on with 'kill -CONT %d', or from the debugger that holds it.",
                         pid, waiter->purpose, pid);
    if (now - waiter->begun_ns > waiter->seconds * NS_PER_SECOND)
        return error_set(error,
                         "process %d did not %s within %u s.\n"
                         "It may be frozen or short of CPU; 'jitledger doctor %d' may tell.",
                         pid, waiter->purpose, waiter->seconds, pid);
    return true;
}

bool waiter_pause(struct waiter *waiter, struct error *error)
{
    (void)poll(NULL, 0, WAITER_TICK_MS);
    return waiter_may_go_on(waiter, error);
}
