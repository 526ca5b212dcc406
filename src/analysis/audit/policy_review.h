// Tells the author of a policy about its deny rules after an audit. A rule that matched nothing may
// be doing its job or may be misspelt, and only its author can tell which.
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/audit/policy.h"

// Appends a sentence for each deny that matched none of the audit's facts, and for each pattern
// that can never match. Each sentence is followed by a zero byte. A NULL policy has no rules.
void policy_review(const struct policy *policy, const struct audit *audit, struct buffer *notes);
