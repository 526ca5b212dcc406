// The first lines of the text report: what was recorded.
#pragma once

#include "cli/report/report_forms.h"

void report_header(const struct report *report, struct screen *screen);
