// The rules that tell a leak from churn and from a cache. docs/findings.md states them.
#pragma once

#include "analysis/findings/clues.h"
#include "analysis/findings/kinds.h"

enum {
    VERDICT_LEAST_MADE = 50 // methods or assemblies, for churn, and for a caller to be judged alone
};

enum verdict_subject {
    SUBJECT_METHODS,
    SUBJECT_TYPES,       // emitted into an assembly that never unloads
    SUBJECT_COLLECTIBLE, // assemblies that could unload
    SUBJECT_PERMANENT,   // assemblies that never can
    SUBJECT_STRAGGLER,   // a collectible assembly that stays, though its siblings went
    SUBJECT_CONTEXTS,    // load contexts that stay, though they were told to unload
};

// What a verdict rests on, or lacks, where the figures alone do not say.
enum verdict_reason {
    REASON_NONE,
    REASON_FEW_COLLECTIONS, // growth: too little has been through enough of them
    REASON_UNCLEAR_TREND,   // growth: it is held, but may be a cache that is still filling
    REASON_EVICTS,          // churn: a bounded cache keeps them for a while
    REASON_STUCK,           // churn: nothing can be freed
    REASON_REPEATS_MORE,    // a diff's: `made` in B, where A has `survivors`
};

struct verdict {
    enum finding_kind kind; // leak, churn, growth, start-cost or none
    enum verdict_subject subject;
    enum verdict_reason reason;
    uint64_t made;
    uint64_t live;
    uint64_t survivors;    // known to be held
    uint64_t survivor_age; // the full collections that each has been through, at least
    bool is_from_heap;     // the survivors were counted by a walk
    uint64_t earlier;      // more of them, from before the attach
    uint64_t bytes_each;   // an estimate
};

// It keeps no state, so `top` can call it again and again as the ledger grows.
struct verdict verdict_of(const struct creator_stats *stats, const struct clues *clues,
                          const struct circumstances *around);
// The population that the verdict counts.
const struct population *verdict_population(const struct verdict *verdict,
                                            const struct creator_stats *stats);

// The number of full collections after which a method or assembly would have been freed, had
// nothing held it.
uint64_t verdict_survivor_age(uint64_t greatest_freed_age, const struct ledger_clock *clock);

// What the runtime keeps for one of each, on the managed heap and off it, without its machine code.
enum {
    METHOD_BYTES = 4000,
    METHOD_NATIVE_BYTES = 1000,
    TYPE_BYTES = 4000,
    ASSEMBLY_BYTES = 80000,
};
