// The rules that tell a leak from churn and from a cache. docs/findings.md states them.
#pragma once

#include "record/ledger.h"

// The gravest first.
enum finding_kind {
    FINDING_LEAK,
    FINDING_FAILED,
    FINDING_PINNED,
    FINDING_CHURN,
    FINDING_GROWTH,
    FINDING_SLOW_START,
    FINDING_KINDS,
    FINDING_NONE = FINDING_KINDS
};

#define KIND_BIT(kind) (1U << (kind))

extern const char *const finding_words[FINDING_KINDS];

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

// Depends on nothing else, so it can be asked again as the ledger grows.
struct verdict verdict_of(const struct creator_stats *stats, const struct ledger_clock *clock);

// The least age at which something would have been freed, were it not held.
uint64_t verdict_survivor_age(uint64_t greatest_freed_age, const struct ledger_clock *clock);
