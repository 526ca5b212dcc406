// The results of probes as JSON, for `probe`, the report and the page.
#pragma once

#include "analysis/probes/probes.h"
#include "view/audience.h"

#include <jansson.h>

// Adds `probes` and `rejit_errors`.
void probes_add_json(json_t *object, const struct probes *probes, enum audience audience);
// The instantiations that the runtime refused, of all probes.
json_t *probes_failures_json(const struct probes *probes);
// The user's patterns that matched no method, each with the nearest names.
json_t *probes_unmatched_json(const struct probes *probes);
