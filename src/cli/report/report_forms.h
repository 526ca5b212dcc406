// The two forms of the report.
#pragma once

#include "analysis/report/report_data.h"
#include "cli/common/screen.h"

#include <jansson.h>

struct report {
    const char *recording;
    struct selection selection;
    struct report_data data;
};

void report_as_text(const struct report *report, struct screen *screen);
void report_as_json(const struct report *report, struct buffer *out);
json_t *report_json(const struct report *report);
// Adds the fields that every cost has, and returns the object.
json_t *report_with_cost(json_t *object, struct cost cost);

// Appends "jitledger COMMAND REC", as a shell reads it.
void report_append_command(const struct report *report, const char *command, struct buffer *out);
// One column of a chart. `value` is at most `peak`.
const char *report_bar(uint64_t value, uint64_t peak);
