// Writes an active JIT into the recording as a row, with its body where it needs one. The active
// JIT stays the caller's.
#pragma once

#include "agent/jit/bodies.h"

// For a compilation that has ended. Call it on the thread that owns the active JIT.
void compilation_write(const struct active_jit *jit);
// For one that is still under way. It calls nothing in the runtime, so it is safe under a lock and
// on any thread.
void compilation_write_unfinished(const struct active_jit *jit, uint64_t now);
// The same with a given body, or with none.
void compilation_write_unfinished_with(const struct active_jit *jit, uint64_t now,
                                       const struct body *body);
