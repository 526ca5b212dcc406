// The table of finding kinds. `report`, `top`, `diff`, the page and `--fail-on` know a kind only by
// its row.
//
// A row's NAME calls for two definitions, and the build fails without either: NAME_rule in
// site_row.c, which says when the finding holds, and NAME_wording in a file of src/view/findings.
#pragma once

enum finding_trait {
    FINDING_IS_GRAVE = 1 << 0,     // shown in the colour of an alarm
    FINDING_HOLDS_MEMORY = 1 << 1, // more memory may be held than the code bytes show
    FINDING_OF_FAILURES = 1 << 2,  // about compilations that failed, and so left no code
    FINDING_OF_PROCESS = 1 << 3,   // about a whole process, and so has no site
};

// ROW(constant, NAME, the word in options and JSON, traits). The gravest kind comes first.
#define FINDING_KIND_ROWS(ROW)                                                    \
    ROW(FINDING_LEAK, leak, "leak", FINDING_IS_GRAVE | FINDING_HOLDS_MEMORY)      \
    ROW(FINDING_STUCK, stuck, "stuck-finalizer",                                  \
        FINDING_IS_GRAVE | FINDING_HOLDS_MEMORY | FINDING_OF_PROCESS)             \
    ROW(FINDING_FAILED, failed, "failed", FINDING_IS_GRAVE | FINDING_OF_FAILURES) \
    ROW(FINDING_ILL_TYPED, ill_typed, "ill-typed", FINDING_IS_GRAVE)              \
    ROW(FINDING_PINNED, pinned, "pinned", 0)                                      \
    ROW(FINDING_CHURN, churn, "churn", 0)                                         \
    ROW(FINDING_GROWTH, growth, "growth", FINDING_HOLDS_MEMORY)                   \
    ROW(FINDING_UNOPTIMIZED, unoptimized, "unoptimized", 0)                       \
    ROW(FINDING_SLOW_COMPILE, slow_compile, "slow-compile", 0)                    \
    ROW(FINDING_START_COST, start_cost, "start-cost", 0)                          \
    ROW(FINDING_OTHER_MEMORY, other_memory, "other-memory", FINDING_OF_PROCESS)   \
    ROW(FINDING_SLOW_START, slow_start, "slow-start", FINDING_OF_PROCESS)

#define FINDING_CONSTANT(constant, name, word, traits) constant,
enum finding_kind {
    FINDING_KIND_ROWS(FINDING_CONSTANT) FINDING_KINDS,
    FINDING_NONE = FINDING_KINDS
};
#undef FINDING_CONSTANT

#define KIND_BIT(kind) (1U << (kind))
_Static_assert(FINDING_KINDS < 32, "A set of kinds is the bits of an unsigned int.");

extern const char *const finding_words[FINDING_KINDS];

// The KIND_BIT of each kind that has the trait.
unsigned finding_kinds_with(enum finding_trait trait);
