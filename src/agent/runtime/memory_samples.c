#include "agent/runtime/memory_samples.h"

#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/runtime/modules.h"
#include "os/own_memory.h"

#define LONGEST_GAP_NS (5 * NS_PER_SECOND)

enum {
    // Each generated module takes several mappings, of which the system allows only so many.
    MANY_MODULES = 500
};

static uint64_t next_ns;
static struct record_memory counted; // the latest sample with the number of mappings

static void take(struct record_memory sample)
{
    sample.time_ns = session_now();
    if (own_resident_bytes(&sample.resident_bytes))
        journal_write(&(struct record){.type = RECORD_MEMORY, .memory = sample}, NULL);
}

void memory_sample_take(void)
{
    take((struct record_memory){0});
}

// Counting is slow, so it waits until the modules have grown by a tenth, or by less near the limit.
static void count_mappings(void)
{
    uint64_t modules = modules_count();
    bool is_near_limit = counted.mappings * 4 > counted.most_mappings * 3;
    if (modules < MANY_MODULES ||
        modules < counted.modules + counted.modules / (is_near_limit ? 100 : 10))
        return;
    counted.modules = modules;
    if (own_mappings(&counted.mappings, &counted.most_mappings))
        take(counted);
}

static void prepare(void)
{
    next_ns = 0;
    counted = (struct record_memory){0};
}

static void tick(void)
{
    count_mappings();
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
