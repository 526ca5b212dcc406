// Sites and stacks, as `methods` and `show` print them.
#pragma once

#include "analysis/sites.h"
#include "cli/screen.h"

#include <jansson.h>

// Both give JSON's null for NULL.
json_t *origin_site_json(const struct origin *origin);
json_t *source_stack_json(const struct source_stack *stack);

// Appends the method, then its line or else its IL offset, within `width` columns.
void source_frame_print(const struct source_frame *frame, size_t width, struct screen *screen);
