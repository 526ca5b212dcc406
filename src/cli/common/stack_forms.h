// A frame of a stack as text, as `methods`, `show` and `probe` print it.
#pragma once

#include "analysis/source/sites.h"
#include "cli/common/screen.h"

// Appends the method, then its line or else its IL offset, within `width` columns.
void source_frame_print(const struct source_frame *frame, size_t width, struct screen *screen);
