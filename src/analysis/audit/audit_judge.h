// Decides which of an audit's facts and gaps are violations, given a policy and a baseline.
//
// The judge borrows the policy and the baseline. Its violations point into the audit and the
// policy, so both must outlive it.
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/audit/baseline.h"
#include "analysis/audit/policy.h"

// Set `policy`, `baseline` and `allowed_gaps`, and zero the rest.
struct audit_judge {
    const struct policy *policy;     // may be NULL
    const struct baseline *baseline; // may be NULL
    unsigned allowed_gaps;           // a GAP_BIT for each kind
    struct buffer violations;        // struct audit_violation
    size_t entries_judged;
    unsigned gaps_judged;
    struct map reported_as_new; // a set of the keys of facts that the baseline lacks
};

void audit_judge_free(struct audit_judge *judge);

// Judges what the audit has gained since the last call, and appends the violations. Returns false
// when memory runs out.
bool audit_judge_update(struct audit_judge *judge, const struct audit *audit);

// Adds to the baseline every fact of the audit that a baseline can hold. Returns false when memory
// runs out.
bool audit_learn(const struct audit *audit, struct baseline *baseline);

static inline size_t audit_violation_count(const struct audit_judge *judge)
{
    return judge->violations.size / sizeof(struct audit_violation);
}

static inline const struct audit_violation *audit_violations(const struct audit_judge *judge)
{
    return (const struct audit_violation *)judge->violations.data;
}
