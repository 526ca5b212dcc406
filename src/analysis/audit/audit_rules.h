// The built-in rules about what generated code calls.
#pragma once

#include "analysis/audit/audit.h"
#include "base/buffer.h"

// `callee` is a stable name. Where only an overload that takes a path is flagged, "(string)" is
// appended to it, so that accepting the other overloads does not accept that one.
enum audit_rule audit_rule_for_callee(struct buffer *callee, struct span signature);
