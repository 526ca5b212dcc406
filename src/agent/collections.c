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

void collections_reset(void)
{
    full_started = 0;
    full_reported = 0;
    running = 0;
}

void collections_settle(void)
{
    for (int i = 0; i < SETTLING_COLLECTIONS && !agent.shutting_down; i++) {
        (void)clr_force_gc(agent.info);
        uint64_t ended = UINT64_MAX;
        for (int waited = 0; ended != lifetimes_ended() && waited < LONGEST_WAIT_MS;
             waited += QUIET_MS) {
            ended = lifetimes_ended();
            (void)poll(NULL, 0, QUIET_MS);
        }
    }
}
