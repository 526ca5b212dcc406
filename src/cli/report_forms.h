// The two forms of the report.
#pragma once

#include "analysis/accounts.h"
#include "cli/screen.h"

struct report {
    const char *recording;
    struct selection selection;
    struct accounts accounts;
};

void report_as_text(const struct report *report, struct screen *screen);
void report_as_json(const struct report *report, struct buffer *out);
