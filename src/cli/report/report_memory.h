// Resident memory beside live code, in both forms of the report.
#pragma once

#include "cli/report/report_forms.h"

#include <jansson.h>

// Of one process: that of the first finding, or else the largest.
void report_print_memory(const struct report *report, struct screen *screen);
json_t *report_memory_json(const struct memory *memory);
