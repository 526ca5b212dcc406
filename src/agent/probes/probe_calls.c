#include "agent/probes/probe_calls.h"

#include "agent/probes/probe_depth.h"
#include "agent/probes/probe_tasks.h"
#include "agent/probes/slow_calls.h"
#include "base/clock.h"

#include <errno.h>

enum {
    STATE_NOT_STARTED = -1
};

// Whether the probe was reduced to counting, or taken out, because of a deep recursion. The calls
// that were under way at that moment waited for the agent, so they must not be kept as slow calls.
static bool was_reduced_for_depth(const struct probe *probe)
{
    return probe->counts_in_place || (probe->has_gone_deep && !probe->level);
}

static uint64_t end_call(struct probe *probe, uint64_t start_ns, uint64_t end_ns, bool threw)
{
    uint64_t duration_ns = end_ns > start_ns ? end_ns - start_ns : 1;
    figures_add_end(probe->figures, duration_ns, threw);
    bool may_be_slow =
        duration_ns > atomic_load_explicit(&probe->slow_floor_ns, memory_order_relaxed);
    return may_be_slow && !was_reduced_for_depth(probe) && slow_call_is_wanted(probe, duration_ns)
               ? duration_ns
               : 0;
}

// False if the stack has grown enough for probe_deep to be called.
static bool count_call(struct probe *probe)
{
    return figures_add_call(probe->figures) % CALLS_PER_DEPTH_CHECK || !depth_has_grown();
}

uint64_t probe_count(struct probe *probe, UNUSED uint64_t first, UNUSED uint64_t second)
{
    return count_call(probe);
}

uint64_t probe_enter(struct probe *probe, UNUSED uint64_t first, UNUSED uint64_t second)
{
    return count_call(probe) ? clock_ns(CLOCK_MONOTONIC) : 0;
}

uint64_t probe_watch_depth(struct probe *probe, UNUSED uint64_t first, UNUSED uint64_t second)
{
    return figures_calls_here(probe->figures) % CALLS_PER_DEPTH_CHECK || !depth_has_grown();
}

uint64_t probe_deep(struct probe *probe)
{
    // The probed method may be about to read errno.
    int error = errno;
    depth_check_recursion(probe);
    errno = error;
    return clock_ns(CLOCK_MONOTONIC);
}

uint64_t probe_leave(struct probe *probe, uint64_t first, uint64_t second)
{
    return end_call(probe, first, clock_ns(CLOCK_MONOTONIC), second);
}

uint64_t probe_task_count(struct probe *probe, uint64_t first, UNUSED uint64_t second)
{
    if ((int64_t)first == STATE_NOT_STARTED)
        (void)figures_add_call(probe->figures);
    return 0;
}

uint64_t probe_task_enter(struct probe *probe, uint64_t first, uint64_t second)
{
    (void)probe_task_count(probe, first, second);
    return (int64_t)first == STATE_NOT_STARTED ? clock_ns(CLOCK_MONOTONIC) : 0;
}

uint64_t probe_task_suspended(struct probe *probe, uint64_t first, uint64_t second)
{
    struct task_half end;
    // The task can complete on another thread before its first run gets here.
    if (first && tasks_meet(probe->id, second, (struct task_half){.time_ns = first}, &end))
        (void)end_call(probe, first, end.time_ns, end.threw);
    return 0;
}

static uint64_t end_task(struct probe *probe, uint64_t start_ns, uint64_t task, bool threw)
{
    struct task_half end = {.time_ns = clock_ns(CLOCK_MONOTONIC), .is_end = true, .threw = threw};
    struct task_half start = {.time_ns = start_ns};
    if (!start_ns && !tasks_meet(probe->id, task, end, &start))
        return 0;
    return end_call(probe, start.time_ns, end.time_ns, threw);
}

uint64_t probe_task_succeeded(struct probe *probe, uint64_t first, uint64_t second)
{
    return end_task(probe, first, second, false);
}

uint64_t probe_task_faulted(struct probe *probe, uint64_t first, uint64_t second)
{
    return end_task(probe, first, second, true);
}
