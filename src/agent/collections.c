#include "agent/collections.h"

#include "agent/agent.h"
#include "agent/journal.h"

static atomic_uint_fast64_t full_started;
static atomic_uint_fast64_t full_reported;
// Younger generations are collected while a background collection runs.
static atomic_int running;

void collection_started(uint64_t generation, bool induced)
{
    running++;
    full_started += generation == 2;
    struct record_collection event = {agent_now(), generation, induced};
    journal_defer(&(struct record){.type = RECORD_COLLECTION, .collection = event});
}

void collection_finished(void)
{
    // One that was under way when the agent arrived ends without having started.
    if (running > 0 && --running > 0)
        return;
    uint64_t epoch = full_started;
    if (atomic_exchange(&full_reported, epoch) != epoch)
        journal_defer(
            &(struct record){.type = RECORD_COLLECTED, .collected = {agent_now(), epoch}});
}

uint64_t collections_epoch(void)
{
    return full_started;
}
