#include "cli/attachment/patience.h"

#include "base/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

// A tracer stops a process many times a second, for a moment each.
#define LONGEST_STOP_NS (2 * NS_PER_SECOND)

static bool is_stopped(const struct target *target)
{
    char text[128] = "";
    int file = openat(target->process, "stat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    (void)close(file);
    return name_end && name_end[1] && (name_end[2] == 'T' || name_end[2] == 't');
}

void patience_begin(struct patience *patience, const char *purpose, unsigned seconds)
{
    patience->purpose = purpose;
    patience->seconds = seconds;
    patience->begun_ns = patience->seen_running_ns = clock_ns(CLOCK_MONOTONIC);
}

bool patience_holds(struct patience *patience, struct error *error)
{
    int pid = patience->target->pid;
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (patience->target->is_interrupted && *patience->target->is_interrupted)
        return error_set(error, "interrupted while waiting for process %d to %s.", pid,
                         patience->purpose);
    if (!target_is_alive(patience->target))
        return error_set(error, "process %d ended while jitledger was waiting for it to %s.", pid,
                         patience->purpose);
    if (!is_stopped(patience->target))
        patience->seen_running_ns = now;
    if (now - patience->seen_running_ns > LONGEST_STOP_NS)
        return error_set(error,
                         "process %d is stopped, so it cannot %s.\n"
                         "Let it go on with 'kill -CONT %d', or from the debugger that holds it.",
                         pid, patience->purpose, pid);
    if (now - patience->begun_ns > patience->seconds * NS_PER_SECOND)
        return error_set(error,
                         "process %d did not %s within %u s.\n"
                         "It may be frozen or short of CPU; 'jitledger doctor %d' may tell.",
                         pid, patience->purpose, patience->seconds, pid);
    return true;
}

bool patience_pause(struct patience *patience, struct error *error)
{
    (void)poll(NULL, 0, PATIENCE_TICK_MS);
    return patience_holds(patience, error);
}
