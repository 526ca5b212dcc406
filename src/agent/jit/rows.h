// Writes a flight into the recording, with its body where it needs one.
#pragma once

#include "agent/jit/active_jit.h"

// For one that has landed.
void row_write(const struct active_jit *jit);
// Calls nothing in the runtime, so it is safe under a lock and on any thread.
void row_write_unfinished(const struct active_jit *jit, uint64_t now);
