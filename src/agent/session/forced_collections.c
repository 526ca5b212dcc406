#include "agent/session/forced_collections.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/heap/walk.h"
#include "agent/jit/lifetimes.h"
#include "agent/journal/journal.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/finalizer.h"
#include "agent/runtime/modules.h"
#include "agent/runtime/no_gc_region.h"
#include "agent/runtime/pauses.h"
#include "control/launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TIME_PER_PAUSE = 10,
    // A dynamic method is freed by the second collection after its last use. The third only
    // confirms that what is left is in use, so it is not worth a long wait.
    NEEDED_COLLECTIONS = 2,
    WANTED_COLLECTIONS = 3,
    MANY_UNTESTED = 20,
    TIME_PER_EXTRA_WALK = 200,
};

#define FIRST_NS (500 * NS_PER_MS)
// Long enough for finalizers to run, so that the second of two collections frees the dead.
#define FOLLOW_UP_NS (300 * NS_PER_MS)
#define QUIET_NS (100 * NS_PER_MS)
#define LONGEST_FINALIZING_NS (2 * NS_PER_SECOND)
#define SHORT_WAIT_NS NS_PER_SECOND
#define LONGEST_REGION_WAIT_NS (5 * NS_PER_SECOND)

// The times count from the start of the session.
static struct {
    uint64_t next_ns;
    uint64_t latest_round_ns, follow_up_ns; // 0 if there is none
    uint64_t paid_until_ns;                 // the time that the pauses after the first have used up
    uint64_t untested_before;      // what a follow-up took from the count since the latest round
    uint64_t next_check_ns, frees; // of the finalizer thread, and as of the latest check
    bool has_made_any;
    bool has_reported_region;
    bool client_has_walked;
} plan;
static char walk_socket[LONGEST_ABSTRACT_NAME + 1]; // empty unless `run` wants walks

static void init(void)
{
    const char *name = profiler_is_attached() ? NULL : getenv(VARIABLE_HEAP_SOCKET);
    if (name && strlen(name) < sizeof walk_socket)
        memcpy(walk_socket, name, strlen(name) + 1);
}

static void prepare(void)
{
    memset(&plan, 0, sizeof plan);
    plan.next_ns = FIRST_NS;
    plan.frees = lifetimes_ended();
    finalizer_forget();
}

// The next pause is taken to be a quarter longer than the latest.
static uint64_t price_of_next_ns(void)
{
    return pauses_latest_ns() * TIME_PER_PAUSE * 5 / 4;
}

// How long it is until the session has run long enough to afford another pause.
static uint64_t wait_for_next_ns(void)
{
    uint64_t allowed_ns = plan.paid_until_ns + price_of_next_ns();
    uint64_t now = session_now();
    return allowed_ns > now ? allowed_ns - now : 0;
}

static void report_postponement(enum region_state state)
{
    if (plan.has_reported_region)
        return;
    plan.has_reported_region = true;
    journal_notice(0, state == REGION_OPEN
                          ? "Forced collections were put off while the program was in a no-GC "
                            "region, which a collection would have ended."
                          : "No collection was forced: this runtime does not tell whether the "
                            "program is in a no-GC region, which a collection would end.");
}

// Only if nothing is freed is there a reason to look.
static void check_finalizer(void)
{
    if (collections_are_under_way() || profiler_is_shutting_down() ||
        session_now() < plan.next_check_ns)
        return;
    plan.next_check_ns = session_now() + FOLLOW_UP_NS;
    plan.has_made_any |= collections_untested() > 0;
    if (plan.frees != lifetimes_ended())
        finalizer_forget();
    else if (plan.has_made_any || profiler_is_attached())
        finalizer_look();
    plan.frees = lifetimes_ended();
}

// False if the collection must be put off.
static bool force(void)
{
    // The call would wait for a background collection to end, and a region could open meanwhile.
    if (collections_are_under_way() || profiler_is_shutting_down())
        return false;
    uint64_t before = pauses_count();
    enum region_state state = no_gc_region_exclude();
    if (state == REGION_NONE)
        collection_force();
    no_gc_region_admit();
    if (state != REGION_NONE) {
        report_postponement(state);
        return false;
    }
    if (before == 0)
        plan.paid_until_ns = session_now();
    else if (pauses_count() > before)
        plan.paid_until_ns += pauses_latest_ns() * TIME_PER_PAUSE;
    return true;
}

// Anyone can take the name of such a socket once `run` has ended.
static bool connect_to_launcher(struct own_socket *socket)
{
    uid_t user = 0;
    if (own_socket_connect_abstract(socket, walk_socket) && own_socket_peer_user(socket, &user) &&
        (user == 0 || user == geteuid()))
        return true;
    own_socket_close(socket);
    return false;
}

static bool force_round(void)
{
    uint64_t before = pauses_count();
    struct own_socket socket = {0};
    if (walk_socket[0] && !collections_are_under_way() && connect_to_launcher(&socket))
        (void)walk_heap(socket, force);
    return pauses_count() > before || force();
}

// A walk tells the fate of dynamic methods at once, but only collections unload a module.
static bool are_walks_enough(void)
{
    return modules_collectible_session() != session_number();
}

// Nothing can walk the heap as the program exits. So the last walk is kept recent while that costs
// next to nothing, or a cache that filled after it would look like a leak.
static bool is_walk_stale(uint64_t now)
{
    uint64_t age_ns = now - plan.latest_round_ns;
    return walk_socket[0] && plan.latest_round_ns && age_ns >= FIRST_NS && age_ns >= now / 8 &&
           age_ns >= pauses_latest_ns() * TIME_PER_EXTRA_WALK;
}

// A round comes 0.5, 1, 2, 4... seconds into a session that asks for them, or as soon after as it
// may. While the program keeps generating code, another comes between each two, and a second
// collection follows each.
static void tick(void)
{
    if (!session_has(FEATURE_FORCED_GC) || wait_for_next_ns() ||
        (plan.client_has_walked && are_walks_enough()))
        return;
    uint64_t now = session_now();
    uint64_t untested = collections_untested() + plan.untested_before;
    bool is_busy = untested >= (walk_socket[0] ? 1 : MANY_UNTESTED);
    bool is_between = is_busy && plan.latest_round_ns && now >= plan.next_ns * 7 / 10 &&
                      plan.latest_round_ns < plan.next_ns * 6 / 10;
    if (now < plan.next_ns && !is_between && !(is_busy && is_walk_stale(now))) {
        if (plan.follow_up_ns && now >= plan.follow_up_ns && force()) {
            plan.follow_up_ns = 0;
            plan.untested_before = untested;
        }
        return;
    }
    check_finalizer();
    if (!force_round())
        return;
    plan.untested_before = 0;
    plan.latest_round_ns = now;
    plan.follow_up_ns = untested >= MANY_UNTESTED ? session_now() + FOLLOW_UP_NS : 0;
    while (plan.next_ns <= now)
        plan.next_ns *= 2;
}

bool forced_collections_walk(struct own_socket socket)
{
    check_finalizer();
    bool is_whole = walk_heap(socket, force);
    plan.client_has_walked |= is_whole && profiler_is_attached();
    return is_whole;
}

static void watch_finalizers(struct closing_collections *closing)
{
    closing->epoch = collections_epoch();
    closing->frees = lifetimes_ended();
    closing->collected_ns = closing->quiet_since_ns = session_now();
}

// The finalizers are taken to be done once no method has been freed for a while.
static bool are_finalizers_done(struct closing_collections *closing)
{
    // The program's own collections bring the goal nearer too.
    if (closing->epoch != collections_epoch() || collections_are_under_way())
        watch_finalizers(closing);
    if (!closing->collected_ns)
        return true;
    uint64_t now = session_now();
    if (closing->frees != lifetimes_ended()) {
        closing->frees = lifetimes_ended();
        closing->quiet_since_ns = now;
    }
    if (now - closing->quiet_since_ns >= QUIET_NS)
        collections_finalized();
    else if (now - closing->collected_ns < LONGEST_FINALIZING_NS)
        return false;
    closing->collected_ns = 0;
    return true;
}

static void report_too_costly(void)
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
static bool step(struct closing_collections *closing, uint64_t patience_ns, uint64_t *wait_ns)
{
    uint64_t spent_ns = session_now() - closing->begun_ns;
    // In a program that collects without pause, the finalizers are never seen to rest.
    if (collections_epoch() >= closing->goal + WANTED_COLLECTIONS)
        return false;
    if (!are_finalizers_done(closing))
        return spent_ns < patience_ns + LONGEST_FINALIZING_NS;
    // One more than wanted may be forced, if the first follows another too closely to count.
    uint64_t epoch = collections_epoch();
    if (epoch >= closing->goal || closing->forced > WANTED_COLLECTIONS)
        return false;

    uint64_t needed = closing->goal - epoch - (WANTED_COLLECTIONS - NEEDED_COLLECTIONS);
    *wait_ns = wait_for_next_ns();
    if (*wait_ns && !needed)
        return *wait_ns <= SHORT_WAIT_NS;
    if (*wait_ns) {
        *wait_ns += (needed - 1) * price_of_next_ns();
        if (spent_ns + *wait_ns > patience_ns)
            report_too_costly();
        return spent_ns + *wait_ns <= patience_ns;
    }
    check_finalizer();
    if (!force())
        return session_now() - closing->quiet_since_ns < LONGEST_REGION_WAIT_NS;
    closing->forced++;
    watch_finalizers(closing);
    return true;
}

struct message_collecting closing_collections_step(struct closing_collections *closing,
                                                   uint64_t patience_ns)
{
    if (closing->ends_in_walk && are_walks_enough())
        return (struct message_collecting){0};
    if (!closing->has_begun)
        *closing = (struct closing_collections){.has_begun = true,
                                                .goal = collections_epoch() + WANTED_COLLECTIONS,
                                                .begun_ns = session_now(),
                                                .epoch = collections_epoch(),
                                                .quiet_since_ns = session_now()};
    struct message_collecting answer = {0};
    closing->has_begun = step(closing, patience_ns, &answer.wait_ns);
    answer.goes_on = closing->has_begun;
    answer.pause_ns = pauses_latest_ns();
    return answer;
}

const struct feature forced_collections_feature = {
    .init = init,
    .prepare = prepare,
    .tick = tick,
};
