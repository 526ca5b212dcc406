// Writes an audit's violations as SARIF 2.1.0, for code scanning.
#pragma once

#include "view/report/violations.h"

// Appends one log and a newline, or fails the buffer. Calls emit_begin.
void sarif_append(struct buffer *out, const struct violations *violations);
