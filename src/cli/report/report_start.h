// The parts of the text report that are about starting and warming up.
#pragma once

#include "cli/common/screen.h"
#include "view/report/report.h"

// Whether the user is taken to care about the start.
bool report_has_reasons(const struct report *report);
// When each process's start ended, and whether its warm-up is over.
void report_print_phases(const struct report *report, struct screen *screen);
// Why ordinary methods were compiled, with the remedies. Prints nothing if that is unknown.
void report_print_reasons(const struct report *report, struct screen *screen);
