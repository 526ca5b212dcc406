#include "analysis/findings/verdict.h"

#include "analysis/findings/trend.h"
#include "base/clock.h"

enum {
    LEAST_TESTED = 10, // for a share of them to mean anything
    LEAST_MADE_AGAIN = 10,
    LEAST_COSTLY_SHARE = 200, // one part in so many of the time
    COPIES_OF_BODY = 10,
    COPIES_OF_SHAPE = 3,
    LONGEST_EXCUSED_AGE = 6,
    // Garbage is freed at age 2, or at 4 if it was still in use at a collection.
    OLDEST_GARBAGE = 4,
    MANY = 1000,
    // What is held matters from these sizes on. Code that is all different may well be needed.
    NOTABLE_REPEATED_BYTES = 200000,
    NOTABLE_BYTES = 4000000,
};

#define FINALIZER_NS (200 * NS_PER_MS)
// A population must stay flat for longer than a program takes to collect a few times and exit.
#define LEAST_QUIET_NS (100 * NS_PER_MS)
#define NOTABLE_JIT_NS (100 * NS_PER_MS)
#define NOTABLE_EMIT_NS (300 * NS_PER_MS)
#define START_NS (60 * NS_PER_SECOND)

enum sameness {
    ALL_DIFFERENT,
    SAME_SHAPE, // they differ only in constants
    SAME_BODY,  // the same is made again and again
};

// One population of a site, with all that bears on it.
struct evidence {
    const struct creator_stats *stats;
    const struct population *population;
    const struct circumstances *around;
    enum verdict_subject subject;
    enum sameness sameness;
    uint64_t bytes_each;
    const struct held *held;   // NULL if a walk cannot see these
    const struct clues *clues; // NULL unless they are methods
};

// What became of those that had their chance to be freed.
struct fate {
    uint64_t kept, gone;
    bool is_replacing; // older ones leave the same holder, about as fast as these come
};

static uint64_t elapsed(uint64_t from_ns, uint64_t to_ns)
{
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

// A dead method is freed only after two collections, each followed by its finalizers. Unless the
// finalizers are known to have run, a survivor must outlive a third. If other methods of the
// creator were freed later than that, the age rises above theirs, up to a limit.
uint64_t verdict_survivor_age(uint64_t greatest_freed_age, const struct ledger_clock *clock)
{
    // If the program waited for finalizers after the last collection, the finalizers of the
    // collection before it have run too.
    bool saw_finalizers = clock->ended_epoch && clock->finalized_epoch == clock->ended_epoch;
    bool had_time = elapsed(clock->ended_ns[1], clock->ended_ns[0]) >= FINALIZER_NS &&
                    elapsed(clock->ended_ns[0], clock->now_ns) >= FINALIZER_NS;
    uint64_t age = saw_finalizers || had_time ? 2 : 3;
    uint64_t excused =
        greatest_freed_age < LONGEST_EXCUSED_AGE ? greatest_freed_age : LONGEST_EXCUSED_AGE;
    return age > excused ? age : excused + 1;
}

static bool repeats(uint64_t count, uint64_t distinct, uint64_t copies)
{
    return count >= copies * distinct || (distinct == 1 && count >= COPIES_OF_SHAPE);
}

static enum sameness sameness_of_methods(const struct creator_stats *stats)
{
    uint64_t count = stats->hashed_methods;
    if (!count)
        return ALL_DIFFERENT;
    if (repeats(count, sketch_distinct(&stats->bodies, count), COPIES_OF_BODY))
        return SAME_BODY;
    return repeats(count, sketch_distinct(&stats->shapes, count), COPIES_OF_SHAPE) ? SAME_SHAPE
                                                                                   : ALL_DIFFERENT;
}

// Different assemblies share many small methods, so shapes tell nothing here.
static enum sameness sameness_of_modules(const struct creator_stats *stats)
{
    uint64_t names = (uint64_t)__builtin_popcountll(stats->module_names);
    bool repeat = stats->hashed_methods
                      ? sameness_of_methods(stats) == SAME_BODY
                      : names < 64 && stats->modules.made >= COPIES_OF_BODY * names;
    return repeat ? SAME_BODY : ALL_DIFFERENT;
}

static bool is_notable(const struct evidence *evidence, uint64_t count)
{
    double least = evidence->sameness == ALL_DIFFERENT ? NOTABLE_BYTES : NOTABLE_REPEATED_BYTES;
    double retained = evidence->held ? (double)evidence->held->retained_bytes : 0;
    return count >= LEAST_TESTED &&
           (double)count * (double)evidence->bytes_each + retained >= least;
}

// Whether it was filled, and has stayed as it is for long enough to be a table or a full cache.
// Copies of one body make neither, so for them a pause in the load is the likelier cause.
static bool is_flat(const struct evidence *evidence)
{
    const struct population *population = evidence->population;
    uint64_t filled_ns = population_filled_ns(population);
    uint64_t span_ns = elapsed(population->first_ns, filled_ns);
    uint64_t quiet_ns = elapsed(filled_ns, evidence->around->clock.now_ns);
    // Methods from before an attach all count as made at its start.
    if (!filled_ns)
        return true;
    if (evidence->sameness == SAME_BODY)
        return quiet_ns / 10 >= span_ns && quiet_ns >= 60 * NS_PER_SECOND;
    if (population_live(population) * evidence->bytes_each >= NOTABLE_BYTES ||
        evidence->around->is_attached)
        return quiet_ns / 3 >= span_ns && quiet_ns >= 2 * NS_PER_SECOND;
    return quiet_ns >= span_ns / 2 && quiet_ns >= LEAST_QUIET_NS;
}

static struct fate fate_by_collections(const struct evidence *evidence, struct verdict *verdict)
{
    const struct population *population = evidence->population;
    const struct ledger_clock *clock = &evidence->around->clock;
    struct fate fate = {.gone = population->freed};
    verdict->survivor_age = verdict_survivor_age(population->greatest_freed_age, clock);
    if (clock->ended_epoch >= verdict->survivor_age && !circumstances_are_stuck(evidence->around))
        fate.kept = population_born_by(population, clock->ended_epoch - verdict->survivor_age);
    if (evidence->clues) {
        verdict->earlier = (uint64_t)evidence->clues->earlier_live;
        fate.is_replacing = evidence->clues->earlier_evicted >= LEAST_TESTED &&
                            evidence->clues->earlier_evicted * 2 >= (double)fate.kept;
    }
    return fate;
}

// A walk tells at once what collections tell only in time. But the program's own collections may
// have gone on after the last walk, so whichever has tested more decides.
static struct fate find_fate(const struct evidence *evidence, struct verdict *verdict)
{
    const struct population *population = evidence->population;
    const struct held *held = evidence->held;
    if (!held)
        return (struct fate){.kept = population->made};
    struct fate fate = fate_by_collections(evidence, verdict);
    const struct record_walk *walk = &evidence->around->walk;
    uint64_t before_walk = walk->epoch ? population_born_by(population, walk->epoch - 1) : 0;
    if (!walk->time_ns || (before_walk < fate.kept && held->count < fate.kept))
        return fate;
    verdict->is_from_heap = true;
    verdict->earlier = held->earlier;
    return (struct fate){
        .kept = held->count,
        .gone = population->freed + elapsed(held->count, before_walk),
        .is_replacing = held->added >= LEAST_TESTED && held->gained * 2 < held->added,
    };
}

// Whether the dead are the older ones, as in a cache that makes room. Ids rise evenly, so the
// oldest survivor's tells how many were made before it.
static bool loses_its_oldest(const struct evidence *evidence, const struct verdict *verdict,
                             struct fate fate)
{
    const struct clues *clues = evidence->clues;
    uint64_t first = evidence->stats->first_method;
    if (!clues || !first)
        return false;
    uint64_t oldest = verdict->is_from_heap ? evidence->held->oldest : clues->oldest_live;
    return (double)elapsed(first, oldest) * (double)verdict->made * 2 >
           (double)elapsed(first, clues->newest) * (double)fate.gone;
}

// How many of the latest tested epochs have left survivors. A table that was made long ago has
// none.
static unsigned recent_cohorts(const struct evidence *evidence, uint64_t age)
{
    const struct population *population = evidence->population;
    uint64_t newest_tested = elapsed(age, evidence->around->clock.ended_epoch);
    unsigned cohorts = 0;
    for (uint64_t i = elapsed(newest_tested, population->newest_epoch), seen = 0;
         i < POPULATION_EPOCHS && seen < OLDEST_GARBAGE; i++, seen++)
        cohorts += population->live[i] > 0;
    return cohorts;
}

// For a site that frees much: whether what it keeps adds up nonetheless.
static bool piles_up_among_garbage(const struct evidence *evidence, const struct verdict *verdict,
                                   struct fate fate)
{
    const struct population *population = evidence->population;
    bool dies_young = population->freed && population->greatest_freed_age <= OLDEST_GARBAGE;
    struct verdict by_age = *verdict;
    uint64_t aged = fate_by_collections(evidence, &by_age).kept;
    if (dies_young && is_notable(evidence, aged) &&
        recent_cohorts(evidence, by_age.survivor_age) > 1)
        return true;
    if (loses_its_oldest(evidence, verdict, fate))
        return false;
    if (verdict->is_from_heap)
        return evidence->held->gained * 4 >= (double)fate.kept;
    // Those made in one burst have no history to read.
    bool is_burst = population_born_by(population, elapsed(1, population->newest_epoch)) == 0 ||
                    !population->newest_epoch;
    return (is_burst && dies_young) || trend_later_floor(population) * 4 <= (double)fate.kept * 3;
}

// Many different methods, compiled one after the other as the program starts, are a table. A regex
// is compiled at its first match, so a table of those may be at it until a short program ends.
static bool is_table_at_start(const struct evidence *evidence)
{
    const struct creator_stats *stats = evidence->stats;
    const struct population *methods = evidence->population;
    return evidence->clues && !evidence->around->is_attached && methods->last_made_ns < START_NS &&
           evidence->sameness != SAME_BODY && (stats->pattern[0] || is_flat(evidence)) &&
           sketch_distinct(&stats->shapes, stats->hashed_methods) >= VERDICT_LEAST_MADE &&
           stats->jit_ns >= NOTABLE_JIT_NS &&
           stats->jit_ns * 3 >= elapsed(methods->first_ns, methods->last_made_ns);
}

static bool is_wasteful(const struct evidence *evidence)
{
    const struct creator_stats *stats = evidence->stats;
    const struct population *population = evidence->population;
    if (evidence->subject != SUBJECT_METHODS)
        return population->made >= VERDICT_LEAST_MADE;
    // A library's weak cache loses its code at each full collection, and so makes little in a short
    // recording.
    bool comes_back = evidence->clues->is_library_call && population->freed >= LEAST_MADE_AGAIN &&
                      stats->hashed_methods >=
                          LEAST_MADE_AGAIN + sketch_distinct(&stats->bodies, stats->hashed_methods);
    bool is_costly = stats->jit_ns >= evidence->around->clock.now_ns / LEAST_COSTLY_SHARE &&
                     stats->jit_ns >= NOTABLE_JIT_NS / 4;
    return comes_back || (population->made >= VERDICT_LEAST_MADE &&
                          (evidence->sameness != ALL_DIFFERENT || is_costly));
}

static struct verdict conclude(struct verdict verdict, enum finding_kind kind,
                               enum verdict_reason reason)
{
    verdict.kind = kind;
    verdict.reason = reason;
    return verdict;
}

// Nothing says that the site frees anything, so all depends on whether it goes on.
static struct verdict judge_keeper(const struct evidence *evidence, struct verdict verdict)
{
    if (is_table_at_start(evidence))
        return conclude(verdict, FINDING_START_COST, REASON_NONE);
    // What a site made before the attach counts once it is seen to go on in the same way.
    bool goes_on = evidence->sameness != ALL_DIFFERENT && verdict.survivors >= COPIES_OF_SHAPE;
    verdict.earlier = goes_on ? verdict.earlier : 0;
    if (!is_notable(evidence, verdict.live + verdict.earlier) || is_flat(evidence))
        return verdict;
    enum trend trend = trend_of(evidence->population, evidence->around->clock.now_ns);
    // No cache needs copies, so only a plain slowing down speaks for them.
    if (evidence->sameness == SAME_BODY)
        trend = trend == TREND_LEVELLING && !verdict.earlier ? TREND_UNCLEAR : TREND_STEADY;
    // The last few entries of a cache come at an almost even pace. So a site that made most of
    // its methods before the attach must keep going to the end.
    else if (trend == TREND_STEADY && verdict.earlier > verdict.live &&
             !trend_lasts_until(evidence->population, evidence->around->clock.now_ns))
        trend = TREND_UNCLEAR;
    if (trend == TREND_LEVELLING)
        return verdict;
    if (verdict.survivors + verdict.earlier < LEAST_TESTED)
        return conclude(verdict, FINDING_GROWTH, REASON_FEW_COLLECTIONS);
    return trend == TREND_STEADY ? conclude(verdict, FINDING_LEAK, REASON_NONE)
                                 : conclude(verdict, FINDING_GROWTH, REASON_UNCLEAR_TREND);
}

static struct verdict judge(const struct evidence *evidence)
{
    const struct population *population = evidence->population;
    struct verdict verdict = {.kind = FINDING_NONE,
                              .subject = evidence->subject,
                              .made = population->made,
                              .live = population_live(population),
                              .bytes_each = evidence->bytes_each};
    struct fate fate = find_fate(evidence, &verdict);
    verdict.survivors = fate.kept;
    if (verdict.is_from_heap)
        verdict.live = fate.kept + elapsed(fate.gone + fate.kept, verdict.made);
    enum finding_kind waste = is_wasteful(evidence) ? FINDING_CHURN : FINDING_NONE;
    if (evidence->held && !verdict.is_from_heap && circumstances_are_stuck(evidence->around))
        return conclude(verdict, waste, REASON_STUCK);
    if (fate.is_replacing)
        return conclude(verdict, waste, REASON_EVICTS);
    // A bounded cache that has just filled frees a few, and those few have lived long.
    bool evicts = population->greatest_freed_age > OLDEST_GARBAGE;
    if (fate.gone < LEAST_TESTED || (fate.gone * 10 < fate.kept && !evicts))
        return judge_keeper(evidence, verdict);
    verdict.earlier = verdict.is_from_heap ? verdict.earlier : 0;
    if (is_notable(evidence, fate.kept) && !is_flat(evidence) &&
        piles_up_among_garbage(evidence, &verdict, fate))
        return conclude(verdict, FINDING_LEAK, REASON_NONE);
    return conclude(verdict, waste, REASON_NONE);
}

static struct verdict judge_methods(struct evidence evidence, const struct clues *clues)
{
    const struct creator_stats *stats = evidence.stats;
    evidence.population = &stats->methods;
    evidence.subject = SUBJECT_METHODS;
    evidence.sameness = sameness_of_methods(stats);
    evidence.bytes_each =
        METHOD_BYTES + (stats->methods.made ? stats->code_bytes / stats->methods.made : 0);
    evidence.held = &clues->methods;
    evidence.clues = clues;
    // A walk sees only dynamic methods. Those of emitted types last as long as their assembly.
    struct circumstances unwalked = *evidence.around;
    unwalked.walk = (struct record_walk){0};
    if (stats->modules.made > stats->permanent_modules && !clues->methods.count)
        evidence.around = &unwalked;
    else if (stats->types.made && !stats->methods.freed && !clues->methods.count)
        evidence.held = NULL;
    struct verdict verdict = judge(&evidence);
    // What is from before an attach was not seen being made, so its rate is unknown.
    if (!stats->methods.first_ns && evidence.around->is_attached && verdict.kind == FINDING_CHURN)
        verdict.kind = FINDING_NONE;
    // No site is known to make more of these, but nothing needs so many copies.
    const struct held *held = &clues->methods;
    if (!stats->methods.first_ns && held->earlier >= MANY && held->gained >= 0 &&
        repeats(held->earlier, held->bodies, COPIES_OF_BODY)) {
        verdict.made = verdict.live = verdict.survivors = 0;
        verdict.earlier = held->earlier;
        verdict.is_from_heap = true;
        verdict.kind = FINDING_LEAK;
    }
    return verdict;
}

static struct verdict judge_types(struct evidence evidence)
{
    const struct creator_stats *stats = evidence.stats;
    evidence.population = &stats->types;
    evidence.subject = SUBJECT_TYPES;
    evidence.sameness = stats->hashed_methods ? sameness_of_modules(stats) : SAME_SHAPE;
    evidence.bytes_each = TYPE_BYTES;
    return judge(&evidence);
}

static struct verdict judge_modules(struct evidence evidence, const struct clues *clues)
{
    const struct creator_stats *stats = evidence.stats;
    const struct population *modules = evidence.population = &stats->modules;
    uint64_t permanent = stats->permanent_modules;
    bool are_permanent = permanent * 2 > modules->made;
    evidence.subject = are_permanent ? SUBJECT_PERMANENT : SUBJECT_COLLECTIBLE;
    evidence.sameness = sameness_of_modules(stats);
    evidence.bytes_each =
        (clues->bytes_each ? clues->bytes_each : ASSEMBLY_BYTES) +
        (modules->made ? (stats->loaded_bytes + stats->code_bytes) / modules->made : 0);
    evidence.held = are_permanent ? NULL : &clues->modules;
    // A context that was never told to unload is held by the runtime, which a walk does not see.
    struct circumstances unwalked = *evidence.around;
    unwalked.walk = (struct record_walk){0};
    if (!clues->modules.count)
        evidence.around = &unwalked;
    struct verdict verdict = judge(&evidence);
    if (are_permanent || verdict.reason == REASON_STUCK)
        return verdict;

    uint64_t stragglers = elapsed(permanent, verdict.survivors);
    if (verdict.kind != FINDING_LEAK && stragglers && modules->freed > stragglers &&
        stats->oldest_live_module && stats->oldest_live_module < stats->newest_unloaded) {
        verdict.subject = SUBJECT_STRAGGLER;
        verdict.survivors = stragglers;
        return conclude(verdict, FINDING_LEAK, REASON_NONE);
    }
    if (!clues->told_contexts)
        return verdict;
    verdict.subject = SUBJECT_CONTEXTS;
    verdict.survivors = clues->told_contexts;
    verdict.survivor_age = clues->told_age;
    return conclude(verdict, FINDING_LEAK, REASON_NONE);
}

// Types that are emitted one after the other as the program starts are made ahead of their use. But
// if each is run at once, and all do the same, they are made for each call.
static bool emits_at_start(const struct creator_stats *stats, const struct circumstances *around)
{
    const struct population *types = &stats->types;
    bool are_for_calls =
        stats->hashed_methods * 2 >= types->made && sameness_of_methods(stats) != ALL_DIFFERENT;
    return !around->is_attached && types->made >= LEAST_TESTED && types->last_made_ns < START_NS &&
           !are_for_calls && stats->emit_ns >= NOTABLE_EMIT_NS &&
           stats->emit_ns * 3 >= elapsed(types->first_ns, types->last_made_ns);
}

struct verdict verdict_of(const struct creator_stats *stats, const struct clues *clues,
                          const struct circumstances *around)
{
    struct evidence evidence = {.stats = stats, .around = around};
    struct verdict gravest = judge_modules(evidence, clues);
    // If most methods belong to loaded assemblies, only the assemblies are judged: each has a fixed
    // number of methods, so methods pile up only when assemblies do.
    if (stats->loaded_methods * 2 > stats->methods.made)
        return gravest;
    if (gravest.kind == FINDING_NONE && emits_at_start(stats, around))
        return conclude(judge_types(evidence), FINDING_START_COST, REASON_NONE);
    const struct verdict others[] = {judge_methods(evidence, clues), judge_types(evidence)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].kind < gravest.kind)
            gravest = others[i];
    return gravest;
}

const struct population *verdict_population(const struct verdict *verdict,
                                            const struct creator_stats *stats)
{
    if (verdict->subject == SUBJECT_METHODS)
        return &stats->methods;
    return verdict->subject == SUBJECT_TYPES ? &stats->types : &stats->modules;
}
