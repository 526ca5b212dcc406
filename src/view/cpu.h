// Processor time, for every output. The names in a profile hold no pattern, so all audiences may
// see them.
#pragma once

#include "analysis/cpu/cpu_profile.h"
#include "analysis/findings/site_row.h"

#include <jansson.h>

extern const char *const cpu_advice_words[CPU_ADVICE_KINDS];
// What that word asks for at the site, as a sentence; NULL for "leave".
const char *cpu_advice_sentence(const struct site_row *row);

void cpu_add_site_json(json_t *object, const struct site_row *row);
// JSON's null if nothing was sampled.
json_t *cpu_json(const struct cpu_profile *profile);
