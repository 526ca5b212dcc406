// The lines above the table of `top`. Each function appends one line of escaped text, without a
// newline.
#pragma once

#include "cli/top/top_watch.h"

void top_header_process(const struct watch *watch, struct buffer *out);
void top_header_totals(const struct watch *watch, struct buffer *out);
void top_header_memory(const struct watch *watch, struct buffer *out);
