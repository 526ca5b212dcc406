// Fits safe text, as text_append_safe makes it, into a terminal's columns. The output is UTF-8
// whatever the locale is, and a container often has none, so no locale is asked. Any thread may
// call these.
#pragma once

#include "base/text.h"

// The number of columns that the text takes.
size_t text_width(struct span safe);
// Appends the text, shortened in the middle if it is wider than `width`.
void text_append_shortened(struct buffer *out, struct span safe, size_t width);
