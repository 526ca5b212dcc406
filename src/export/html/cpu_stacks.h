// The stacks that ran, for the page's flame graph.
#pragma once

#include "analysis/cpu/cpu_profile.h"

#include <jansson.h>

// A list of frames, each with its `caller` (an index or null) and its `cpu_ns` with callees. The
// thinnest are left out. NULL when memory runs out.
json_t *cpu_stacks_json(const struct cpu_profile *profile);
