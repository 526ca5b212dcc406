// The results of probes as text, for `probe` and the report.
#pragma once

#include "cli/common/screen.h"
#include "view/report/probe_notes.h"

// Prints nothing if there are no probes and no errors. Each list has at most `most_rows`.
void probes_print(const struct probes *probes, size_t most_rows, struct screen *screen);
// Prints only the figures, in at most `most_rows` + 2 lines.
void probes_print_live(const struct probes *probes, size_t most_rows, struct screen *screen);
