#include "agent/collections.h"

#include "agent/agent.h"
#include "agent/journal.h"

// How long the finalizers are given when nothing says that they are done.
#define FINALIZERS_TAKE_NS (200 * NS_PER_MS)

static atomic_uint_fast64_t finalized_at_ns; // on the monotonic clock
static atomic_uint_fast64_t full_started;
static atomic_uint_fast64_t full_reported;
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

void collection_finished(void)
{
    // One that was under way when the agent arrived ends without having started.
    if (running > 0 && --running > 0)
        return;
    uint64_t epoch = full_started;
    if (atomic_exchange(&full_reported, epoch) == epoch)
        return;
    finalized_at_ns = clock_ns(CLOCK_MONOTONIC) + FINALIZERS_TAKE_NS;
    journal_defer(&(struct record){.type = RECORD_COLLECTED, .collected = {agent_now(), epoch}});
}

void collections_finalized(void)
{
    if (full_reported == full_started)
        finalized_at_ns = 0;
}

uint64_t collections_epoch(void)
{
    return full_started;
}
