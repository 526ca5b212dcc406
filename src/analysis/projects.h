// The assemblies that a program's deps.json lists as built from its own projects.
#pragma once

#include "base/span.h"

// Lists nothing if the file beside the entry assembly is missing or damaged.
void projects_list(struct span entry_path, void (*take)(void *state, struct span assembly),
                   void *state);
