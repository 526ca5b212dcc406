// The curves of resident memory and of live code in the text report.
#pragma once

#include "cli/report/report_forms.h"

// Draws one process: the one with the gravest finding, or else the one that took most memory.
void report_print_memory(const struct report *report, struct screen *screen);
