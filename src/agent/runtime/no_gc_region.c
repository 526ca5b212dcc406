#include "agent/runtime/no_gc_region.h"

#include "agent/runtime/internal_calls.h"
#include "base/clock.h"

#include <poll.h>
#include <stdatomic.h>

enum {
    LATENCY_MODE_NO_GC_REGION = 4 // the last value of GCLatencyMode
};

// An exception skips the hook that ends an opening, so an opening also lapses by itself.
#define LONGEST_OPENING_NS (10 * NS_PER_SECOND)
// A long wait costs nothing extra, since the collection would suspend that thread in any case.
#define LONGEST_COLLECTION_NS (60 * NS_PER_SECOND)

static atomic_bool is_excluded;
static atomic_uint_fast64_t opening_until_ns;

// Hooks cannot know of a region that opened before the attach. The function behind
// GCSettings.LatencyMode does. It only reads a field of the collector, so any thread may call it.
static enum region_state ask_collector(void)
{
    static int (*latency_mode)(void);
    static bool has_looked;
    if (!has_looked)
        latency_mode = (int (*)(void))internal_call_find("GetGCLatencyMode");
    has_looked = true;
    if (!latency_mode)
        return REGION_UNKNOWN;
    return latency_mode() == LATENCY_MODE_NO_GC_REGION ? REGION_OPEN : REGION_NONE;
}

enum region_state no_gc_region_exclude(void)
{
    // The flag is set before the look, so that a thread that opens a region either sees the flag or
    // is seen here.
    is_excluded = true;
    return clock_ns(CLOCK_MONOTONIC) < opening_until_ns ? REGION_OPEN : ask_collector();
}

void no_gc_region_admit(void)
{
    is_excluded = false;
}

void no_gc_region_opening(void)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    opening_until_ns = now + LONGEST_OPENING_NS;
    while (is_excluded && clock_ns(CLOCK_MONOTONIC) - now < LONGEST_COLLECTION_NS)
        (void)poll(NULL, 0, 1);
    opening_until_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_OPENING_NS;
}

void no_gc_region_opened(void)
{
    opening_until_ns = 0;
}
