// Lists the assemblies that a program's deps.json says were built from its own projects. Those
// count as the user's own code.
#pragma once

#include "analysis/source/bundle.h"

// Calls `take` with the name of each assembly, which lasts only for that call. The file is looked
// for in the bundle, and then beside the entry assembly. Nothing is listed if it is missing or
// cannot be read; in the second case, a sentence for the user is appended to `trouble`.
void projects_list(struct span entry_path, const struct bundle *bundle,
                   void (*take)(void *state, struct span assembly), void *state,
                   struct buffer *trouble);
