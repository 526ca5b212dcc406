#include "agent/session/forced_collections.h"

#include "agent/core/agent.h"
#include "agent/jit/lifetimes.h"
#include "agent/journal/journal.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/no_gc_region.h"
#include "agent/runtime/pauses.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TIME_PER_PAUSE = 10,
    // A dynamic method is freed by the second collection after its last use. The third only
    // confirms that what is left is in use, so it is not worth a long wait.
    NEEDED_COLLECTIONS = 2,
    WANTED_COLLECTIONS = 3,
};

#define FIRST_NS (500 * NS_PER_MS)
#define QUIET_NS (100 * NS_PER_MS)
#define LONGEST_FINALIZING_NS (2 * NS_PER_SECOND)
#define SHORT_WAIT_NS NS_PER_SECOND
#define LONGEST_REGION_WAIT_NS (5 * NS_PER_SECOND)

// The times count from the start of the session.
static struct {
    uint64_t next_ns;
    uint64_t paid_until_ns; // the time that the pauses after the first have used up
    bool has_said_region;
} plan;

void forced_collections_reset(void)
{
    plan.next_ns = FIRST_NS;
    plan.paid_until_ns = 0;
    plan.has_said_region = false;
}

// The next pause is taken to be a quarter longer than the latest.
static uint64_t price_of_next_ns(void)
{
    return pauses_latest_ns() * TIME_PER_PAUSE * 5 / 4;
}

static uint64_t wait_for_next_ns(void)
{
    uint64_t allowed_ns = plan.paid_until_ns + price_of_next_ns();
    uint64_t now = agent_now();
    return allowed_ns > now ? allowed_ns - now : 0;
}

static void say_put_off(enum region_state state)
{
    if (plan.has_said_region)
        return;
    plan.has_said_region = true;
    journal_notice(0, state == REGION_OPEN
                          ? "Forced collections were put off while the program was in a no-GC "
                            "region, which a collection would have ended."
                          : "No collection was forced: this runtime does not tell whether the "
                            "program is in a no-GC region, which a collection would end.");
}

// False if it must be put off.
static bool force(void)
{
    // The call would wait for a background collection to end, and a region could open meanwhile.
    if (collections_are_under_way() || agent.shutting_down)
        return false;
    uint64_t before = pauses_count();
    enum region_state state = no_gc_region_exclude();
    if (state == REGION_NONE)
        collection_force();
    no_gc_region_admit();
    if (state != REGION_NONE) {
        say_put_off(state);
        return false;
    }
    if (before == 0)
        plan.paid_until_ns = agent_now();
    else if (pauses_count() > before)
        plan.paid_until_ns += pauses_latest_ns() * TIME_PER_PAUSE;
    return true;
}

void forced_collections_tend(void)
{
    if (!(agent.features & FEATURE_FORCED_GC) || agent_now() < plan.next_ns || wait_for_next_ns() ||
        !force())
        return;
    while (plan.next_ns <= agent_now())
        plan.next_ns *= 2;
}

static void watch_finalizers(struct settling *settling)
{
    settling->epoch = collections_epoch();
    settling->frees = lifetimes_ended();
    settling->collected_ns = settling->quiet_since_ns = agent_now();
}

// They are taken to be done once no method has been freed for a while.
static bool are_finalizers_done(struct settling *settling)
{
    // The program's own collections bring the goal nearer too.
    if (settling->epoch != collections_epoch() || collections_are_under_way())
        watch_finalizers(settling);
    if (!settling->collected_ns)
        return true;
    uint64_t now = agent_now();
    if (settling->frees != lifetimes_ended()) {
        settling->frees = lifetimes_ended();
        settling->quiet_since_ns = now;
    }
    if (now - settling->quiet_since_ns >= QUIET_NS)
        collections_finalized();
    else if (now - settling->collected_ns < LONGEST_FINALIZING_NS)
        return false;
    settling->collected_ns = 0;
    return true;
}

static void say_too_costly(void)
{
    char text[320];
    uint64_t enough_ns = price_of_next_ns() * WANTED_COLLECTIONS;
    (void)snprintf(text, sizeof text,
                   "The closing collections were cut short: each pauses the program for %" PRIu64
                   " ms, and they get a tenth of the time at most. If leak and churn are not told "
                   "apart, record for %" PRIu64 " s or more.",
                   (uint64_t)(pauses_latest_ns() / NS_PER_MS),
                   (uint64_t)(enough_ns / NS_PER_SECOND + 1));
    journal_notice(0, text);
}

// False when the series is over.
static bool step(struct settling *settling, uint64_t patience_ns, uint64_t *wait_ns)
{
    uint64_t spent_ns = agent_now() - settling->begun_ns;
    if (!are_finalizers_done(settling))
        return spent_ns < patience_ns + LONGEST_FINALIZING_NS;
    // One more than wanted may be forced, if the first follows another too closely to count.
    uint64_t epoch = collections_epoch();
    if (epoch >= settling->goal || settling->forced > WANTED_COLLECTIONS)
        return false;

    uint64_t needed = settling->goal - epoch - (WANTED_COLLECTIONS - NEEDED_COLLECTIONS);
    *wait_ns = wait_for_next_ns();
    if (*wait_ns && !needed)
        return *wait_ns <= SHORT_WAIT_NS;
    if (*wait_ns) {
        *wait_ns += (needed - 1) * price_of_next_ns();
        if (spent_ns + *wait_ns > patience_ns)
            say_too_costly();
        return spent_ns + *wait_ns <= patience_ns;
    }
    if (!force())
        return agent_now() - settling->quiet_since_ns < LONGEST_REGION_WAIT_NS;
    settling->forced++;
    watch_finalizers(settling);
    return true;
}

struct message_collecting forced_collections_settle(struct settling *settling, uint64_t patience_ns)
{
    if (!settling->has_begun)
        *settling = (struct settling){.has_begun = true,
                                      .goal = collections_epoch() + WANTED_COLLECTIONS,
                                      .begun_ns = agent_now(),
                                      .epoch = collections_epoch(),
                                      .quiet_since_ns = agent_now()};
    struct message_collecting answer = {0};
    settling->has_begun = step(settling, patience_ns, &answer.wait_ns);
    answer.goes_on = settling->has_begun;
    answer.pause_ns = pauses_latest_ns();
    return answer;
}
