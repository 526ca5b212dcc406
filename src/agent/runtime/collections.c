#include "agent/runtime/collections.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/runtime/pauses.h"
#include "clr/internals.h"
#include "os/own_threads.h"

#include <stdatomic.h>

// A background collection whose threads have done nothing for this long is not running.
#define IDLE_NS (90 * NS_PER_MS)

// The runtime does not say which full collections run in the background. And one that does may open
// with a young collection, of which only the end is announced, just as a blocking one's would be.
// So the end of a full collection is believed at once only if it was induced, as those block.
// Otherwise it takes a second end, the start of the next, or background threads that are idle.
enum full_stage {
    FULL_NONE,
    FULL_RUNNING,
    FULL_MAYBE_ENDED,
};

// The times are on the recording's clock. The lock is never held across a write or a read.
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static struct state {
    bool is_young_running;
    uint64_t finished_ns;  // when the latest end of any collection was announced
    uint64_t forced_ns;    // since when the agent has been asking for one, or 0
    uint64_t countable_ns; // a full collection that starts from then on counts
    uint64_t reported_epoch, finalized_epoch;

    struct full_collection { // the latest, counted or not
        enum full_stage stage;
        bool is_induced, is_forced, may_end_again;
        bool has_finalized; // since it maybe ended
        uint64_t start_ns, end_ns;
        uint64_t background_work, background_work_ns; // the latest reading, and since when it holds
    } full;
} state;
static atomic_uint_fast64_t epoch, untested;

static void record_collection(struct record_collection event)
{
    journal_write(&(struct record){.type = RECORD_COLLECTION, .collection = event}, NULL);
}

static void record_collected(uint64_t time_ns, bool is_finalized)
{
    struct record_collected event = {time_ns, epoch, is_finalized};
    journal_write(&(struct record){.type = RECORD_COLLECTED, .collected = event}, NULL);
}

static void note_finalized(void)
{
    if (state.full.stage == FULL_MAYBE_ENDED)
        state.full.has_finalized = true;
    if (state.reported_epoch != epoch)
        return;
    state.countable_ns = 0;
    if (state.finalized_epoch != epoch)
        record_collected(session_now(), true);
    state.finalized_epoch = epoch;
}

static void end_full(void)
{
    state.full.stage = FULL_NONE;
    if (state.reported_epoch == epoch)
        return;
    state.reported_epoch = epoch;
    state.countable_ns = state.full.end_ns + FINALIZERS_TAKE_NS;
    record_collected(state.full.end_ns, false);
    if (state.full.has_finalized)
        note_finalized();
}

static void start_full(uint64_t now, bool induced)
{
    // Two full collections never run at once, so the previous one has ended.
    if (state.full.stage == FULL_MAYBE_ENDED)
        end_full();
    state.full = (struct full_collection){.stage = FULL_RUNNING,
                                          .is_induced = induced,
                                          .is_forced = induced && state.forced_ns,
                                          .start_ns = now};
    if (now >= state.countable_ns) {
        state.countable_ns = UINT64_MAX;
        epoch++;
    }
}

static void collection_started(uint64_t generation, bool induced)
{
    uint64_t now = session_now();
    lock(&state_lock);
    state.is_young_running = generation < 2;
    if (generation == 2)
        start_full(now, induced);
    // A collection that the agent forced is recorded at its end, with its pause.
    if (generation < 2 || !state.full.is_forced)
        record_collection((struct record_collection){now, generation, induced, 0});
    unlock(&state_lock);
}

// The pause includes the time that it took to stop the program's threads, but not another
// collection that came first.
static void record_forced(uint64_t now)
{
    uint64_t start_ns = state.forced_ns > state.finished_ns ? state.forced_ns : state.finished_ns;
    state.forced_ns = 0;
    pauses_add(start_ns, now);
    record_collection((struct record_collection){start_ns, 2, true, now - start_ns});
}

static void collection_finished(void)
{
    struct full_collection *full = &state.full;
    uint64_t now = session_now();
    lock(&state_lock);
    if (state.is_young_running) {
        state.is_young_running = false;
    } else if (full->stage == FULL_RUNNING) {
        full->stage = FULL_MAYBE_ENDED;
        full->end_ns = now;
        full->may_end_again = true;
        if (full->is_forced)
            record_forced(now);
        if (full->is_induced)
            end_full();
    } else if (full->may_end_again) {
        // A second end shows that the first was that of a young collection, whose generation the
        // runtime does not tell.
        record_collection((struct record_collection){.time_ns = full->start_ns});
        *full = (struct full_collection){.end_ns = now};
        end_full();
    }
    state.finished_ns = now;
    unlock(&state_lock);
}

// Finds out whether the latest full collection has really ended.
static void collections_tick(void)
{
    struct full_collection *full = &state.full;
    lock(&state_lock);
    uint64_t end_ns = full->stage == FULL_MAYBE_ENDED ? full->end_ns : 0;
    unlock(&state_lock);
    if (!end_ns)
        return;
    uint64_t work = own_threads_work(CLR_BACKGROUND_GC_THREAD);
    uint64_t now = session_now();

    lock(&state_lock);
    if (full->stage == FULL_MAYBE_ENDED && full->end_ns == end_ns) {
        // A background collection also rests while a young one runs.
        if (work == THREADS_RUNNING || work != full->background_work || state.is_young_running) {
            full->background_work = work;
            full->background_work_ns = now;
        }
        if (!work || now - full->background_work_ns >= IDLE_NS)
            end_full();
    }
    unlock(&state_lock);
}

void collections_finalized(void)
{
    lock(&state_lock);
    note_finalized();
    unlock(&state_lock);
}

uint64_t collections_epoch(void)
{
    return epoch;
}

bool collections_are_under_way(void)
{
    lock(&state_lock);
    bool are_under_way = state.full.stage != FULL_NONE;
    unlock(&state_lock);
    return are_under_way;
}

static void collections_reset(void)
{
    lock(&state_lock);
    state = (struct state){0};
    epoch = 0;
    untested = 0;
    pauses_forget();
    unlock(&state_lock);
}

static void set_forced(uint64_t since_ns)
{
    lock(&state_lock);
    state.forced_ns = since_ns;
    unlock(&state_lock);
}

void collections_note_untested(void)
{
    untested++;
}

uint64_t collections_untested(void)
{
    return untested;
}

void collection_force(void)
{
    untested = 0;
    set_forced(session_now());
    (void)clr_force_gc(profiler_info());
    set_forced(0);
}

static void process_exiting(void)
{
    if (session_is_open())
        collections_tick();
}

const struct feature collections_feature = {
    .events_while_recording.high = HIGH_BASIC_GC,
    .prepare = collections_reset,
    .tick = collections_tick,
    .process_exiting = process_exiting,
    .collection_started = collection_started,
    .collection_finished = collection_finished,
};
