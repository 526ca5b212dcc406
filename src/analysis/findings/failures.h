// Says why each site's first failed compilation failed, by checking its IL.
#pragma once

#include "analysis/findings/findings.h"

// Fills `failed_name` and `diagnosis` in the rows. It reads the recording again, up to the last of
// those failures, so that the first pass need not keep bodies. Does nothing if no compilation
// failed. Fails only for lack of memory.
bool failures_explain(struct findings *findings, const struct recording *recording,
                      struct error *error);
