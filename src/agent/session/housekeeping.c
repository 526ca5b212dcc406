#include "agent/session/housekeeping.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/session/features.h"
#include "agent/session/listener.h"
#include "agent/session/server.h"
#include "os/own_threads.h"

#define SOCKET_CHECK_NS (2 * NS_PER_SECOND)

struct schedule {
    uint64_t session;
    uint64_t next_tick; // on that session's clock
};

static void tick_if_due(struct schedule *schedule)
{
    if (schedule->session != session_number())
        *schedule = (struct schedule){.session = session_number()};
    uint64_t now = session_now();
    if (now < schedule->next_tick)
        return;
    schedule->next_tick = now + TICK_NS;
    FEATURES_CALL(tick, ());
    journal_report_degradations();
}

static void *run_housekeeping(void *unused)
{
    own_thread_set_name("jitledger");
    struct schedule schedule = {0};
    // A program that ends within the first tick is spared the socket.
    uint64_t next_check = clock_ns(CLOCK_MONOTONIC) + TICK_NS;
    while (!profiler_is_shutting_down()) {
        if (session_is_open())
            tick_if_due(&schedule);
        server_serve((int)((session_is_open() ? TICK_NS : SOCKET_CHECK_NS) / NS_PER_MS));
        if (clock_ns(CLOCK_MONOTONIC) >= next_check) {
            (void)listener_ensure();
            next_check = clock_ns(CLOCK_MONOTONIC) + SOCKET_CHECK_NS;
        }
    }
    return unused;
}

void housekeeping_start(void)
{
    if (own_thread_start(run_housekeeping))
        return;
    listener_close();
    journal_notice(FEATURE_FORCED_GC,
                   "The agent could not start its thread. Memory is not sampled, and nothing "
                   "can attach to the process.");
}
