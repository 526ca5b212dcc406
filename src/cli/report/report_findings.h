// The findings and the sites, in both forms of the report.
#pragma once

#include "cli/report/report_forms.h"

#include <jansson.h>

// Returns how many it printed.
size_t report_print_findings(const struct report *report, struct screen *screen);
void report_print_sites(const struct report *report, size_t most, struct screen *screen);

json_t *report_findings_json(const struct findings *findings);
json_t *report_sites_json(const struct findings *findings);
