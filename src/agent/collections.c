#include "agent/collections.h"

#include "agent/agent.h"
#include "agent/journal.h"
#include "agent/lifetimes.h"

#include <poll.h>

// A dynamic method is freed by the second collection after its last use; the third shows that
// what is left is in use.
enum {
    SETTLING_COLLECTIONS = 3,
    QUIET_MS = 100,
    LONGEST_WAIT_MS = 2000
};

// How long the finalizers are given when nothing says that they are done.
#define FINALIZERS_TAKE_NS (200 * NS_PER_MS)

static atomic_uint_fast64_t finalized_at_ns; // on the monotonic clock
static atomic_uint_fast64_t full_started;
static atomic_uint_fast64_t full_reported;
static atomic_uint_fast64_t full_finalized;
static atomic_uint_fast64_t full_start_ns; // of the latest, counted or not; 0 once it is used
// Younger generations are collected while a background collection runs.
static atomic_int running;

static void record_collection(struct record_collection event)
{
    journal_defer(&(struct record){.type = RECORD_COLLECTION, .collection = event});
}

void collection_started(uint64_t generation, bool induced)
{
    running++;
    if (generation == 2 && clock_ns(CLOCK_MONOTONIC) >= finalized_at_ns) {
        finalized_at_ns = UINT64_MAX;
        full_started++;
    }
    uint64_t now = agent_now();
    if (generation == 2)
        full_start_ns = now;
    record_collection((struct record_collection){now, generation, induced});
}

static void record_collected(uint64_t epoch, bool is_finalized)
{
    struct record_collected event = {agent_now(), epoch, is_finalized};
    journal_defer(&(struct record){.type = RECORD_COLLECTED, .collected = event});
}

// A background collection may open with a young one, of which the runtime tells only the end. That
// end was taken for the background one's, which really comes now. Or else this one was under way
// when the agent arrived.
static void finish_unannounced(void)
{
    uint64_t start_ns = atomic_exchange(&full_start_ns, 0);
    if (!start_ns)
        return;
    record_collection((struct record_collection){.time_ns = start_ns});
    finalized_at_ns = clock_ns(CLOCK_MONOTONIC) + FINALIZERS_TAKE_NS;
}

void collection_finished(void)
{
    if (running == 0) {
        finish_unannounced();
        return;
    }
    if (--running > 0)
        return;
    uint64_t epoch = full_started;
    if (atomic_exchange(&full_reported, epoch) == epoch)
        return;
    finalized_at_ns = clock_ns(CLOCK_MONOTONIC) + FINALIZERS_TAKE_NS;
    record_collected(epoch, false);
}

void collections_finalized(void)
{
    uint64_t epoch = full_reported;
    if (epoch != full_started)
        return;
    finalized_at_ns = 0;
    if (atomic_exchange(&full_finalized, epoch) != epoch)
        record_collected(epoch, true);
}

uint64_t collections_epoch(void)
{
    return full_started;
}

void collections_reset(void)
{
    full_started = 0;
    full_reported = 0;
    full_finalized = 0;
    full_start_ns = 0;
    running = 0;
    finalized_at_ns = 0;
}

// True if the frees came to an end in time.
static bool wait_for_finalizers(void)
{
    for (int waited = 0; waited < LONGEST_WAIT_MS; waited += QUIET_MS) {
        uint64_t ended = lifetimes_ended();
        (void)poll(NULL, 0, QUIET_MS);
        if (ended == lifetimes_ended())
            return true;
    }
    return false;
}

void collections_settle(void)
{
    // One more may be needed, if the first follows another too closely to count.
    uint64_t goal = full_started + SETTLING_COLLECTIONS;
    for (int i = 0; i <= SETTLING_COLLECTIONS && full_started < goal && !agent.shutting_down; i++) {
        (void)clr_force_gc(agent.info);
        if (wait_for_finalizers())
            collections_finalized();
    }
}
