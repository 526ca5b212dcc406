// Names of callees that are the same in every run.
#pragma once

#include "base/buffer.h"

// Leaves out type arguments, and puts '#' for GUIDs and for the counters that emitted and
// compiler-made types carry. `is_emitted` says that any number in the name may be a counter.
void audit_name_append_stable(struct buffer *out, struct span name, bool is_emitted);
