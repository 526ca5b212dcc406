// What the author of a policy should know of its deny rules after an audit. A rule that matched
// nothing may be doing its job or may be misspelt, and only its author can tell which.
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/audit/policy.h"

// Appends a sentence, and a zero byte after it, for each deny that matched none of the audit's
// facts and each pattern that never can. A NULL policy has no rules.
void policy_review(const struct policy *policy, const struct audit *audit, struct buffer *notes);
