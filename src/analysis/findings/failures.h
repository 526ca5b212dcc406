// Says why each site's first failed compilation failed.
#pragma once

#include "analysis/findings/findings.h"

// Reads the recording again as far as the last of them, so that the first pass need keep no
// bodies. Does nothing if none failed. Fails only for lack of memory.
bool failures_explain(struct findings *findings, const struct recording *recording,
                      struct error *error);
