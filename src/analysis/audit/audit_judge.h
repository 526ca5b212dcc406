// Decides which of an audit's facts and gaps are violations.
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/audit/baseline.h"
#include "analysis/audit/policy.h"

// Set the first three and zero the rest.
struct audit_judge {
    const struct policy *policy;     // may be NULL
    const struct baseline *baseline; // may be NULL
    unsigned allowed_gaps;           // GAP_BITs
    struct buffer violations;        // they point into the audit and the policy
    size_t entries_judged;
    unsigned gaps_judged;
    struct map news; // what the baseline lacks and a violation already says
};

void audit_judge_free(struct audit_judge *judge);

// Adds the violations among what the audit has gained since the last call. False when memory runs
// out.
bool audit_judge_update(struct audit_judge *judge, const struct audit *audit);

// Adds all that a baseline can hold. False when memory runs out.
bool audit_learn(const struct audit *audit, struct baseline *baseline);

static inline size_t audit_violation_count(const struct audit_judge *judge)
{
    return judge->violations.size / sizeof(struct audit_violation);
}

static inline const struct audit_violation *audit_violations(const struct audit_judge *judge)
{
    return (const struct audit_violation *)judge->violations.data;
}
