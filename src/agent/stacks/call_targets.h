// Finds and names the methods that machine code calls, while the runtime can still be asked. Call
// these in a callback or on the worker, while the code is alive.
#pragma once

#include "agent/runtime/dynamic_info.h"
#include "os/own_memory.h"

// Appends a call_target for each method that the code calls. `info` may be NULL.
void call_targets_find(struct span code, const struct dynamic_info *info, struct buffer *out);

// The method that a call to this target would reach, or 0. It is never a dynamic method.
function_id call_target_function(struct memory_reader *memory, struct arch_target target);
// The hidden argument that the stub behind this call loads, or 0. For a P/Invoke that is its id,
// but other stubs look alike. So compare it with known ids, and never pass it to the runtime.
uintptr_t call_context_before(uintptr_t return_address);
