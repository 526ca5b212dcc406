#include "agent/session/housekeeping.h"

#include "agent/core/agent.h"
#include "agent/core/degradation.h"
#include "agent/core/worker.h"
#include "agent/jit/active_jit.h"
#include "agent/journal/deferred.h"
#include "agent/journal/journal.h"
#include "agent/journal/size_cap.h"
#include "agent/probes/probing.h"
#include "agent/runtime/collections.h"
#include "agent/session/forced_collections.h"
#include "agent/session/listener.h"
#include "agent/session/server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#define TICK_NS (100 * NS_PER_MS)
#define SOCKET_CHECK_NS (2 * NS_PER_SECOND)
#define LONGEST_SAMPLE_GAP_NS (5 * NS_PER_SECOND)

void housekeeping_sample_memory(void)
{
    char text[128] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    const char *digit = read(descriptor, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    (void)close(descriptor);
    if (!digit)
        return;
    uint64_t pages = 0;
    for (digit++; *digit >= '0' && *digit <= '9'; digit++)
        pages = pages * 10 + (uint64_t)(*digit - '0');
    struct record_memory sample = {agent_now(), pages * (uint64_t)getpagesize()};
    deferred_add(&(struct record){.type = RECORD_MEMORY, .memory = sample});
}

// The times count from the start of the session.
struct schedule {
    uint64_t session;
    uint64_t next_tick, next_sample;
};

static void tend_session(struct schedule *schedule)
{
    if (schedule->session != agent.session)
        *schedule = (struct schedule){.session = agent.session};
    uint64_t now = agent_now();
    if (now < schedule->next_tick)
        return;
    schedule->next_tick = now + TICK_NS;
    collections_tend();
    forced_collections_tend();
    if (now >= schedule->next_sample) {
        housekeeping_sample_memory();
        // Dense at first, so that a short run has a curve too.
        schedule->next_sample =
            now + (now / 50 < LONGEST_SAMPLE_GAP_NS ? now / 50 : LONGEST_SAMPLE_GAP_NS);
    }
    probing_tend();
    active_jits_announce(TICK_NS);
    degradations_report();
    journal_flush();
    size_cap_enforce();
}

static void *keep_house(void *unused)
{
    (void)prctl(PR_SET_NAME, "jitledger");
    struct schedule schedule = {0};
    // A program that ends within the first tick is spared the socket.
    uint64_t next_check = clock_ns(CLOCK_MONOTONIC) + TICK_NS;
    while (!agent.shutting_down) {
        if (session_is_open())
            tend_session(&schedule);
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
    if (own_thread_start(keep_house))
        return;
    listener_close();
    journal_notice(FEATURE_FORCED_GC,
                   "The agent could not start its thread. Memory is not sampled, and the last "
                   "frees and collections before a crash may be missing.");
}
