// Names the methods that machine code calls, while the runtime can still be asked.
#pragma once

#include "agent/jit/source.h"

// Appends a call_target for each. `source` may be NULL.
void call_targets_find(struct span code, const struct source *source, struct buffer *out);

// The method called by the instruction before this return address, if that names it; or 0.
function_id call_target_before(uintptr_t return_address);
// What the stub that this call goes to loads into r10, or 0. For a P/Invoke that is its id, but
// other stubs look alike: compare it with known ids, and never pass it to the runtime.
uintptr_t call_context_before(uintptr_t return_address);
