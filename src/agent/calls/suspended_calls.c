#include "agent/calls/suspended_calls.h"

#include "agent/core/lock.h"
#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>

enum {
    STRIPES = 16,
    MOST_PER_STRIPE = 4096,
    HANDOVER_PLACES = 128,
    SPIN_NS = 10000,
    LONGEST_WAIT_NS = 50000000
};

struct suspended {
    struct tree_method *method;
    struct tree_call *call;
};

// A zeroed mutex is an unlocked one.
static struct stripe {
    _Alignas(128) pthread_mutex_t lock;
    struct map calls;
} stripes[STRIPES];
// Each that is under way, as its probe and a ticket; or 0.
static atomic_uint_fast64_t handovers[HANDOVER_PLACES];
static atomic_uint last_ticket;

void suspended_calls_put(struct tree_method *method, uint64_t task, struct tree_call *call)
{
    uint64_t key = hash_pair(method->probe, task);
    struct stripe *stripe = &stripes[key % STRIPES];
    struct suspended *entry = malloc(sizeof *entry);
    lock(&stripe->lock);
    bool is_kept = entry && call_tree_counts(call) && stripe->calls.count < MOST_PER_STRIPE &&
                   !map_find(&stripe->calls, key) && map_put(&stripe->calls, key, entry);
    if (is_kept) {
        *entry = (struct suspended){method, call};
        method->suspended++;
    }
    unlock(&stripe->lock);
    if (!is_kept) {
        free(entry);
        call_tree_end(call, false);
    }
}

static struct tree_call *unwrap(struct suspended *entry)
{
    if (!entry)
        return NULL;
    struct tree_call *call = entry->call;
    entry->method->suspended--;
    free(entry);
    return call;
}

struct tree_call *suspended_calls_take(struct tree_method *method, uint64_t task, bool *may_come)
{
    uint64_t key = hash_pair(method->probe, task);
    struct stripe *stripe = &stripes[key % STRIPES];
    *may_come = method->handovers != 0;
    lock(&stripe->lock);
    struct suspended *entry = map_remove(&stripe->calls, key);
    unlock(&stripe->lock);
    return unwrap(entry);
}

// Only the handovers that have begun by now can bring this call, so later ones are not waited for.
struct tree_call *suspended_calls_await(struct tree_method *method, uint64_t task)
{
    uint64_t begun[HANDOVER_PLACES], start_ns = clock_ns(CLOCK_MONOTONIC), waited_ns = 0;
    for (size_t i = 0; i < HANDOVER_PLACES; i++)
        begun[i] = handovers[i];
    for (size_t i = 0; i < HANDOVER_PLACES; i++) {
        while (begun[i] >> 32 == method->probe && handovers[i] == begun[i] &&
               waited_ns < LONGEST_WAIT_NS) {
            // The thread that hands over may be waiting for this very processor.
            if (waited_ns > SPIN_NS)
                (void)nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
            waited_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        }
    }
    return suspended_calls_take(method, task, &(bool){false});
}

uint8_t suspended_calls_begin_handover(struct tree_method *method)
{
    uint32_t ticket = last_ticket++;
    method->suspended++;
    method->handovers++;
    for (uint32_t i = 0; i < HANDOVER_PLACES; i++) {
        uint8_t place = (uint8_t)((ticket + i) % HANDOVER_PLACES);
        if (atomic_compare_exchange_strong(&handovers[place], &(uint_fast64_t){0},
                                           method->probe << 32 | ticket))
            return place;
    }
    return HANDOVER_PLACES;
}

void suspended_calls_end_handover(struct tree_method *method, uint8_t place)
{
    if (place < HANDOVER_PLACES)
        handovers[place] = 0;
    method->handovers--;
    method->suspended--;
}

void suspended_calls_forget(void)
{
    for (struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++) {
        lock(&stripe->lock);
        struct map calls = stripe->calls;
        stripe->calls = (struct map){0};
        unlock(&stripe->lock);
        for (const struct map_slot *slot = NULL; (slot = map_next(&calls, slot));)
            call_tree_end(unwrap(slot->pointer), false);
        map_free(&calls);
    }
}
