// The rules that tell a leak from churn and from a cache. docs/findings.md states them.
#pragma once

#include "analysis/findings/kinds.h"
#include "record/ledger.h"

enum {
    VERDICT_LEAST_MADE = 50 // methods or assemblies, for any finding
};

enum verdict_subject {
    SUBJECT_METHODS,
    SUBJECT_COLLECTIBLE, // assemblies that could unload
    SUBJECT_PERMANENT,   // assemblies that never can
    SUBJECT_STRAGGLER,   // a collectible assembly that stays, though its siblings went
};

struct verdict {
    enum finding_kind kind; // leak, churn, growth or none
    enum verdict_subject subject;
    uint64_t made;
    uint64_t live;
    uint64_t survivors;
    uint64_t survivor_age; // the full collections that each survivor has been through, at least
};

// It keeps no state, so `top` can call it again and again as the ledger grows.
struct verdict verdict_of(const struct creator_stats *stats, const struct ledger_clock *clock);

// The number of full collections after which a method or assembly would have been freed, had
// nothing held it.
uint64_t verdict_survivor_age(uint64_t greatest_freed_age, const struct ledger_clock *clock);
