#include "agent/probe_tasks.h"

#include "agent/lock.h"
#include "base/hash.h"
#include "base/map.h"

// Calls beyond what a stripe holds are counted but not timed.
enum {
    STRIPES = 16,
    MOST_PER_STRIPE = 8192,
    IS_END = 1,
    THREW = 2,
    TIME_SHIFT = 2
};

// A zeroed mutex is an unlocked one.
static struct stripe {
    _Alignas(128) pthread_mutex_t lock;
    struct map waiting;
} stripes[STRIPES];

bool tasks_meet(uint64_t probe, uint64_t task, struct task_half half, struct task_half *other)
{
    uint64_t key = hash_pair(probe, task);
    struct stripe *stripe = &stripes[key % STRIPES];
    lock(&stripe->lock);
    struct map_slot *slot = map_find(&stripe->waiting, key);
    if (slot)
        *other = (struct task_half){slot->number >> TIME_SHIFT, slot->number & IS_END,
                                    slot->number & THREW};
    // An end from before this start is that of another call, which began before the probe did.
    bool is_met =
        slot && other->is_end != half.is_end && (half.is_end || other->time_ns >= half.time_ns);
    if (is_met) {
        (void)map_remove(&stripe->waiting, key);
    } else {
        // What never meets would fill the stripe for good.
        if (stripe->waiting.count >= MOST_PER_STRIPE)
            map_free(&stripe->waiting);
        slot = map_insert(&stripe->waiting, key);
        if (slot)
            slot->number = half.time_ns << TIME_SHIFT | (half.is_end ? IS_END : 0U) |
                           (half.threw ? THREW : 0U);
    }
    unlock(&stripe->lock);
    return is_met;
}

void tasks_forget(void)
{
    for (size_t i = 0; i < STRIPES; i++) {
        lock(&stripes[i].lock);
        map_free(&stripes[i].waiting);
        unlock(&stripes[i].lock);
    }
}
