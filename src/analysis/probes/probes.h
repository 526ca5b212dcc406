// The results of a recording's probes. Give probes_reducer to a pass, and then call
// probes_conclude, which works out what can be known only when the whole recording has been read.
//
// `struct probes` owns copies of all texts. These functions fail only for lack of memory.
#pragma once

#include "analysis/probes/probe_rows.h"

// Notes a pattern that may have matched nothing. `line` holds the pattern, and then any near names
// that the agent found, separated by tabs.
bool probes_add_unmatched(struct probes *probes, struct span line);
// Joins ReJIT failures to their probes, sorts the rows, and adds warnings to `survey`. If a pattern
// matched nothing, this reads the recording again to look for dynamic methods and near names.
bool probes_conclude(struct probes *probes, const struct recording *recording,
                     const struct selection *selection, struct survey *survey, struct error *error);
