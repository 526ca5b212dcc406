// Names the methods that machine code calls, while the runtime can still be asked.
#pragma once

#include "agent/source.h"

// Appends a call_target for each. `source` may be NULL.
void call_targets_find(struct span code, const struct source *source, struct buffer *out);

// The method called by the instruction before this return address, if that names it; or 0.
function_id call_target_before(uintptr_t return_address);
