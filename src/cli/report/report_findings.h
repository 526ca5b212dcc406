// The findings and the table of sites in the text report.
#pragma once

#include "cli/report/report_forms.h"

// Returns how many findings it printed.
size_t report_print_findings(const struct report *report, struct screen *screen);
void report_print_sites(const struct report *report, size_t most, struct screen *screen);
