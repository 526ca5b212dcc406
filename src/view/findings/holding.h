// Words what a finding holds, and who holds it. The text that is appended is not yet escaped.
#pragma once

#include "analysis/findings/site_row.h"

// Appends text such as "holds 41 MB, +3 MB a minute", or nothing if memory is not the harm.
void holding_append_size(const struct site_row *row, struct buffer *out);

// Whether it is known what keeps the finding's things alive. That takes --heap.
bool holding_is_known(const struct site_row *row);
// These need that to be so. The first appends text such as "static Shop.Search.Cache", and the
// second gives the steps from there, each with its length in front.
void holding_append_root(const struct site_row *row, struct buffer *out);
struct span holding_path(const struct site_row *row);
// Appends "held by", the root and the path, of which a long one loses its middle unless `in_full`.
void holding_append_chain(const struct site_row *row, bool in_full, struct buffer *out);
