// The page that `top` shows for one site: its finding, and a recent method as `show` prints it.
#pragma once

#include "cli/top/top_watch.h"

// Appends styled text with lines of any length. It reads the recording from its start.
void top_page_compose(struct watch *watch, const struct site_row *row, struct buffer *out);
