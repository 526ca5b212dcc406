// The other ways in which people write a name in a deny rule.
//
// A deny that matches nothing lets through what it was written to stop. So a spelling that can mean
// only one thing gets a second pattern, in the form that the audit uses. An allow gets none: when
// it matches nothing, the audit fails, and its author finds out.
#pragma once

#include "analysis/audit/policy_rules.h"
#include "base/buffer.h"

// Appends the patterns that a deny's value stands for, itself first, each followed by a zero byte.
void policy_spellings_list(enum policy_key key, struct span value, struct buffer *out);
// Why the value can never match, with the remedy; or NULL.
const char *policy_spelling_fault(struct span value);
