// Suggests names from the recording when the one that the user typed matches nothing.
#pragma once

#include "analysis/read/pass.h"

// Appends a few lines with the recording's nearest names, or nothing if none is near.
void near_names_describe(const char *typed, const struct recording *recording,
                         const struct selection *selection, struct buffer *out);
