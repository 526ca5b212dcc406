// The assemblies that a program's deps.json lists as built from its own projects.
#pragma once

#include "analysis/source/bundle.h"

// Lists nothing if the file, in the bundle or beside the entry assembly, is missing or unreadable.
// In the second case, it appends a sentence for the user to `trouble`.
void projects_list(struct span entry_path, const struct bundle *bundle,
                   void (*take)(void *state, struct span assembly), void *state,
                   struct buffer *trouble);
