// Sites and stacks, as `methods` and `show` print them.
#pragma once

#include "analysis/source/sites.h"
#include "cli/common/screen.h"
#include "export/method_json.h"

// Appends the method, then its line or else its IL offset, within `width` columns.
void source_frame_print(const struct source_frame *frame, size_t width, struct screen *screen);
