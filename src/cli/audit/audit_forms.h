// Writes an audit as text or as JSON, for the recording's owner.
#pragma once

#include "analysis/audit/audit_judge.h"
#include "cli/common/screen.h"

// The audit must be sorted and judged.
void audit_as_text(const struct audit *audit, const struct audit_judge *judge,
                   struct screen *screen);
void audit_as_json(const struct audit *audit, const struct audit_judge *judge, struct buffer *out);
void audit_violation_as_json_line(const struct audit_violation *violation, struct buffer *out);
