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
// Younger generations are collected while a background collection runs.
static atomic_int running;

void collection_started(uint64_t generation, bool induced)
{
    running++;
    if (generation == 2 && clock_ns(CLOCK_MONOTONIC) >= finalized_at_ns) {
        finalized_at_ns = UINT64_MAX;
        full_started++;
    }
    struct record_collection event = {agent_now(), generation, induced};
    journal_defer(&(struct record){.type = RECORD_COLLECTION, .collection = event});
}

static void record_collected(uint64_t epoch, bool is_finalized)
{
    struct record_collected event = {agent_now(), epoch, is_finalized};
    journal_defer(&(struct record){.type = RECORD_COLLECTED, .collected = event});
}

void collection_finished(void)
{
    // One that was under way when the agent arrived ends without having started.
    if (running > 0 && --running > 0)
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
