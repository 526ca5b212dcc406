// The part of the text report about processor time.
#pragma once

#include "cli/common/screen.h"
#include "view/report/report.h"

// Prints nothing without `--cpu`.
void report_print_cpu(const struct report *report, struct screen *screen);
