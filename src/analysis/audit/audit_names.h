// Makes the name of a callee stable, which means the same in every run, so that a baseline can hold
// it.
#pragma once

#include "base/buffer.h"

// Appends the name without type arguments, and with '#' in place of GUIDs and of the counters in
// the names of emitted and compiler-made types. With `is_emitted`, every number counts as a
// counter.
void audit_name_append_stable(struct buffer *out, struct span name, bool is_emitted);
// Appends an assembly's name with '#' in place of each GUID and of the numbers after it. Returns
// whether there was a GUID.
bool audit_name_append_without_guid(struct buffer *out, struct span name);
