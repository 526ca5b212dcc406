#include "agent/probes/probe_tasks.h"

#include "agent/core/lock.h"
#include "base/hash.h"
#include "base/map.h"

// Calls beyond what a stripe holds are counted but not timed.
enum {
    STRIPES = 16,
    MOST_PER_STRIPE = 8192,
    MOST_ALIKE = 4,
    IS_END = 1,
    THREW = 2,
    TIME_SHIFT = 2
};

// A zeroed mutex is an unlocked one.
static struct stripe {
    _Alignas(128) pthread_mutex_t lock;
    struct map waiting;
} stripes[STRIPES];

static struct task_half half_in(const struct map_slot *slot)
{
    return (struct task_half){slot->number >> TIME_SHIFT, slot->number & IS_END,
                              slot->number & THREW};
}

// UINT64_MAX if they cannot be one call. An end from before a start is that of another call, such
// as one that began before the probe did.
static uint64_t duration_between(struct task_half half, struct task_half other)
{
    uint64_t start_ns = half.is_end ? other.time_ns : half.time_ns;
    uint64_t end_ns = half.is_end ? half.time_ns : other.time_ns;
    return half.is_end != other.is_end && end_ns >= start_ns ? end_ns - start_ns : UINT64_MAX;
}

// A task is known only by its hash code, of 26 bits, so among thousands some are alike. Each takes
// a place of its own. Pairing those wrongly still leaves the count and the total right.
bool tasks_meet(uint64_t probe, uint64_t task, struct task_half half, struct task_half *other)
{
    uint64_t first_key = hash_pair(probe, task);
    struct stripe *stripe = &stripes[first_key % STRIPES];
    uint64_t partner = 0, shortest_ns = UINT64_MAX;
    uint64_t place = 0, oldest_ns = UINT64_MAX; // a free one, or else the oldest
    lock(&stripe->lock);
    for (uint64_t i = 0; i < MOST_ALIKE; i++) {
        uint64_t key = hash_pair(first_key, i);
        const struct map_slot *slot = map_find(&stripe->waiting, key);
        struct task_half waiting = slot ? half_in(slot) : (struct task_half){0};
        if (slot && duration_between(half, waiting) < shortest_ns) {
            shortest_ns = duration_between(half, waiting);
            partner = key;
            *other = waiting;
        }
        if (waiting.time_ns < oldest_ns) {
            oldest_ns = waiting.time_ns;
            place = key;
        }
    }
    if (partner) {
        (void)map_remove(&stripe->waiting, partner);
    } else {
        // Halves whose partners never come would otherwise fill the stripe for good.
        if (stripe->waiting.count >= MOST_PER_STRIPE)
            map_free(&stripe->waiting);
        struct map_slot *slot = map_insert(&stripe->waiting, place);
        if (slot)
            slot->number = half.time_ns << TIME_SHIFT | (half.is_end ? IS_END : 0U) |
                           (half.threw ? THREW : 0U);
    }
    unlock(&stripe->lock);
    return partner != 0;
}

void tasks_forget(void)
{
    for (size_t i = 0; i < STRIPES; i++) {
        lock(&stripes[i].lock);
        map_free(&stripes[i].waiting);
        unlock(&stripes[i].lock);
    }
}
