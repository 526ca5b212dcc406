#include "analysis/findings/verdict.h"

#include "base/clock.h"

enum {
    ENOUGH = VERDICT_LEAST_MADE,
    MANY = 1000,        // more than a cache is expected to hold
    FEW_SURVIVORS = 10, // enough where nothing was ever freed
    COPIES_OF_BODY = 10,
    COPIES_OF_SHAPE = 3,
    LONGEST_EXCUSED_AGE = 6,
};

#define FINALIZER_NS (200 * NS_PER_MS)
// A population must stay flat for longer than a program takes to collect a few times and exit.
#define LEAST_QUIET_NS (100 * NS_PER_MS)

enum suspicion {
    SUSPICION_WEAK,   // the methods all differ
    SUSPICION_MEDIUM, // they differ only in constants
    SUSPICION_STRONG, // the same method is made again and again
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

static enum suspicion suspicion_of_methods(const struct creator_stats *stats)
{
    uint64_t count = stats->hashed_methods;
    if (!count)
        return SUSPICION_WEAK;
    if (count >= COPIES_OF_BODY * sketch_distinct(&stats->bodies, count))
        return SUSPICION_STRONG;
    return count >= COPIES_OF_SHAPE * sketch_distinct(&stats->shapes, count) ? SUSPICION_MEDIUM
                                                                             : SUSPICION_WEAK;
}

// An assembly costs so much that 50 are suspect even if they all differ.
static enum suspicion suspicion_of_modules(const struct creator_stats *stats)
{
    uint64_t names = (uint64_t)__builtin_popcountll(stats->module_names);
    bool repeat = stats->hashed_methods
                      ? suspicion_of_methods(stats) == SUSPICION_STRONG
                      : names < 64 && stats->modules.made >= COPIES_OF_BODY * names;
    return repeat ? SUSPICION_STRONG : SUSPICION_MEDIUM;
}

static bool is_flat(const struct population *population, enum suspicion suspicion,
                    const struct ledger_clock *clock)
{
    uint64_t filled_ns = population_filled_ns(population);
    uint64_t span_ns = elapsed(population->first_ns, filled_ns);
    uint64_t quiet_ns = elapsed(filled_ns, clock->now_ns);
    // Methods from before an attach all count as made at its start.
    if (!filled_ns)
        return true;
    if (suspicion == SUSPICION_STRONG)
        return quiet_ns / 10 >= span_ns && quiet_ns >= 60 * NS_PER_SECOND;
    if (population_live(population) >= MANY)
        return quiet_ns / 3 >= span_ns && quiet_ns >= 2 * NS_PER_SECOND;
    return quiet_ns >= span_ns / 2 && quiet_ns >= LEAST_QUIET_NS;
}

static struct verdict judge(const struct population *population, enum verdict_subject subject,
                            enum suspicion suspicion, const struct ledger_clock *clock)
{
    uint64_t made = population->made;
    uint64_t freed = population->freed;
    uint64_t live = population_live(population);
    uint64_t age = verdict_survivor_age(population->greatest_freed_age, clock);
    uint64_t survivors =
        clock->ended_epoch >= age ? population_born_by(population, clock->ended_epoch - age) : 0;
    struct verdict verdict = {FINDING_NONE, subject, made, live, survivors, age};
    if (made < ENOUGH)
        return verdict;

    bool piles_up = live >= (suspicion == SUSPICION_WEAK ? MANY : ENOUGH) &&
                    !is_flat(population, suspicion, clock);
    bool is_held = survivors >= (freed ? ENOUGH : FEW_SURVIVORS) &&
                   (survivors * 20 >= made || survivors >= MANY);
    bool is_discarded = freed * 10 >= made || freed >= ENOUGH;
    if (piles_up && is_held)
        verdict.kind = FINDING_LEAK;
    else if (is_discarded && suspicion != SUSPICION_WEAK)
        verdict.kind = FINDING_CHURN;
    else if (piles_up && !is_discarded)
        verdict.kind = FINDING_GROWTH;
    return verdict;
}

static struct verdict judge_modules(const struct creator_stats *stats,
                                    const struct ledger_clock *clock)
{
    const struct population *modules = &stats->modules;
    enum suspicion suspicion = suspicion_of_modules(stats);
    uint64_t permanent = stats->permanent_modules;
    if (permanent >= ENOUGH && !is_flat(modules, suspicion, clock))
        return (struct verdict){FINDING_LEAK, SUBJECT_PERMANENT, permanent,
                                permanent,    permanent,         0};

    struct verdict verdict = judge(modules, SUBJECT_COLLECTIBLE, suspicion, clock);
    // Assemblies that can never unload survive whatever the program does, so they are no
    // stragglers.
    uint64_t stragglers = verdict.survivors > permanent ? verdict.survivors - permanent : 0;
    if (verdict.kind != FINDING_LEAK && stragglers && modules->freed > stragglers &&
        stats->oldest_live_module && stats->oldest_live_module < stats->newest_unloaded) {
        verdict.kind = FINDING_LEAK;
        verdict.subject = SUBJECT_STRAGGLER;
        verdict.survivors = stragglers;
    }
    return verdict;
}

struct verdict verdict_of(const struct creator_stats *stats, const struct ledger_clock *clock)
{
    struct verdict of_modules = judge_modules(stats, clock);
    struct verdict of_methods =
        judge(&stats->methods, SUBJECT_METHODS, suspicion_of_methods(stats), clock);
    // If most methods belong to loaded assemblies, only the assemblies are judged: each has a fixed
    // number of methods, so methods pile up only when assemblies do.
    if (stats->loaded_methods * 2 > stats->methods.made)
        return of_modules;
    return of_modules.kind <= of_methods.kind ? of_modules : of_methods;
}
