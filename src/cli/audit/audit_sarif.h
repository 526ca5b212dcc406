// An audit's violations as SARIF 2.1.0, for code scanning.
#pragma once

#include "analysis/audit/audit_fact.h"
#include "base/buffer.h"

// Appends one log and a newline, or fails the buffer. Calls emit_begin.
void audit_sarif(struct buffer *out, const struct audit_violation *violations, size_t count,
                 bool with_strings);
