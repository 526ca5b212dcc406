// The report as text, for the owner of the recording. It aims to fit one screen.
#pragma once

#include "cli/report/report_forms.h"

void report_as_text(const struct report *report, struct screen *screen);
