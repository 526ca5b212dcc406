// Costs, sites and stacks as JSON, alike in every command and export.
#pragma once

#include "analysis/source/sites.h"
#include "record/cost.h"

#include <jansson.h>

// Adds the fields that every cost has, and returns the object.
json_t *cost_add_json(json_t *object, struct cost cost);
// Both give JSON's null for NULL.
json_t *origin_site_json(const struct origin *origin);
json_t *source_stack_json(const struct source_stack *stack);
json_t *site_json(const struct source_frame *frame);
// Adds `inferred` and `alternatives`, where the frame has them.
void source_frame_add_doubt_json(json_t *object, const struct source_frame *frame);
