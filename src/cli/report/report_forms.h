// The report as JSON, and the pieces that the parts of its text share.
#pragma once

#include "cli/common/screen.h"
#include "view/report/report.h"

void report_as_json(const struct report *report, struct buffer *out);

// Appends "jitledger COMMAND REC", quoted so that a shell reads it.
void report_append_command(const struct report *report, const char *command, struct buffer *out);
// One column of a chart. `value` is at most `peak`.
const char *report_bar(uint64_t value, uint64_t peak);
