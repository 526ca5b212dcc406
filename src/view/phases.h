// A process's start and warm-up, in words and as JSON, alike for `report` and `top`.
#pragma once

#include "analysis/figures/phases.h"

#include <jansson.h>

// Appends text such as "until the host was ready, at 1.2 s".
void phases_append_start_end(struct start_end end, struct buffer *out);
// These append whole sentences, or nothing if there is nothing to say.
void phases_append_start(const struct process_phases *phases, struct buffer *out);
void phases_append_warm_up(const struct process_phases *phases, struct buffer *out);

// Times count from the start of the recording. `phases` may be NULL.
json_t *phases_start_json(const struct process_phases *phases);
json_t *phases_warm_up_json(const struct process_phases *phases);
