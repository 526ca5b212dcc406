// Makes the name of a callee stable, which means the same in every run, so that a baseline can hold
// it.
#pragma once

#include "base/buffer.h"

// Appends the name without type arguments, and with '#' in place of GUIDs and of the counters in
// the names of emitted and compiler-made types. With `is_emitted`, every number counts as a
// counter.
void audit_name_append_stable(struct buffer *out, struct span name, bool is_emitted);
