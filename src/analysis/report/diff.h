// Works out what changed between two recordings, A and B, and whether the rules allow it. A diff
// owns its two sides, and its rows point into them.
#pragma once

#include "analysis/report/diff_side.h"

enum {
    DIFF_MAX_BUDGETS = 16
};

enum budget_form {
    BUDGET_CEILING, // B may reach `amount`
    BUDGET_GROWTH,  // B may exceed A by `amount`
    BUDGET_SHARE,   // B may exceed A by `amount` millionths of A
};

struct budget {
    const char *text; // the limit, as it was given
    enum measure measure;
    enum budget_form form;
    uint64_t amount;
};

struct diff_rules {
    struct budget budgets[DIFF_MAX_BUDGETS];
    size_t budget_count;
    unsigned finding_kinds; // the KIND_BIT of each that fails when it is new
    bool fails_on_new_site;
    bool allows_gaps;
};

// A diff lists sites in the order of these values.
enum change {
    CHANGE_NEW,
    CHANGE_VANISHED,
    CHANGE_CHANGED, // in the number of compilations
    CHANGE_SAME,
    CHANGE_COUNT
};

extern const char *const change_words[CHANGE_COUNT];

// A site or an assembly.
struct diff_row {
    enum change change;
    struct span name;             // a site's method; empty if unknown
    const struct diff_site *site; // B's, or else A's; NULL for an assembly
    struct cost a, b;
};

struct diff_finding {
    enum finding_kind kind;
    bool is_new; // or else resolved
    const struct site_row *row;
};

enum diff_verdict {
    DIFF_UNJUDGED, // there are no rules
    DIFF_PASS,
    DIFF_FAIL,
    DIFF_INCOMPLETE, // no rule is broken, but the recordings could hide a breach
};

// Zeroed memory is empty.
struct diff {
    struct diff_side a, b;
    struct diff_rules rules;
    struct buffer sites;      // struct diff_row, the greatest change first
    struct buffer assemblies; // struct diff_row, in the same order
    struct buffer findings;   // struct diff_finding: the new first, and of those the gravest
    size_t new_sites;
    size_t new_findings[FINDING_KINDS];
    const char *doubt; // a sentence on why the checks prove nothing, or NULL
    enum diff_verdict verdict;
};

// Fills in the rest from the sides and the rules. False when memory runs out.
bool diff_compare(struct diff *diff);
void diff_free(struct diff *diff);

// The largest total that the budget allows B.
uint64_t diff_allowed(const struct diff *diff, const struct budget *budget);
bool diff_exceeds(const struct diff *diff, const struct budget *budget);
// Whether two runs of one program could well differ by so much.
bool diff_is_noise(uint64_t a_ns, uint64_t b_ns);

static inline const struct diff_row *diff_rows(const struct buffer *rows, size_t *count)
{
    *count = rows->size / sizeof(struct diff_row);
    return (const void *)rows->data;
}

static inline const struct diff_finding *diff_findings(const struct diff *diff, size_t *count)
{
    *count = diff->findings.size / sizeof(struct diff_finding);
    return (const void *)diff->findings.data;
}
