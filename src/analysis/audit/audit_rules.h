// The audit's built-in rules about what generated code calls, such as "starts a process".
#pragma once

#include "analysis/audit/audit.h"
#include "base/buffer.h"

// Returns the rule that flags a call, or RULE_NONE. `callee` is a stable name (see audit_names.h).
// If a rule flags only the overloads that take a path, "(string)" is appended to `callee` for
// those, so that accepting the other overloads does not accept them too.
enum audit_rule audit_rule_for_callee(struct buffer *callee, struct span signature);
