#include "agent/runtime/memory_samples.h"

#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "os/own_memory.h"

#define LONGEST_GAP_NS (5 * NS_PER_SECOND)

static uint64_t next_ns;

void memory_sample_take(void)
{
    uint64_t bytes = 0;
    if (own_resident_bytes(&bytes))
        journal_write(&(struct record){.type = RECORD_MEMORY, .memory = {session_now(), bytes}},
                      NULL);
}

static void prepare(void)
{
    next_ns = 0;
}

static void tick(void)
{
    uint64_t now = session_now();
    if (now < next_ns)
        return;
    memory_sample_take();
    // The samples are dense at first, so that a short run has a curve too.
    next_ns = now + (now / 50 < LONGEST_GAP_NS ? now / 50 : LONGEST_GAP_NS);
}

static void process_exiting(void)
{
    if (session_is_open())
        memory_sample_take();
}

const struct feature memory_samples_feature = {
    .prepare = prepare,
    .tick = tick,
    .process_exiting = process_exiting,
};
