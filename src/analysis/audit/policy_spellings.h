// Expands the value of a deny rule into patterns for the other ways in which people write a name.
//
// A deny that matches nothing lets through what it was written to stop. So a spelling that can mean
// only one thing gets a second pattern, in the form that the audit uses. An allow needs no such
// help: when it matches nothing, the audit fails, and its author finds out.
#pragma once

#include "analysis/audit/policy_rules.h"
#include "base/buffer.h"

// Appends the patterns that the value stands for, starting with the value itself. Each is followed
// by a zero byte.
void policy_spellings_list(enum policy_key key, struct span value, struct buffer *out);
// Returns a static text on why the value can never match, with the remedy, or NULL.
const char *policy_spelling_fault(struct span value);
