// Findings and sites as JSON, for the report, the page, `diff` and `top`.
#pragma once

#include "analysis/findings/findings.h"
#include "view/findings/finding.h"

#include <jansson.h>

// In the order of findings_next.
json_t *findings_json(const struct findings *findings, enum audience audience);
// One item for each row that is a site, in the rows' order. Nothing in it is secret.
json_t *findings_sites_json(const struct findings *findings);
// Adds `evidence` and `advice`.
void finding_add_words_json(json_t *object, const struct finding *finding);
