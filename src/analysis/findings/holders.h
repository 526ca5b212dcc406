// Reads what the latest walk of a process's heap found, from its HEAP_FILE.
#pragma once

#include "analysis/findings/clues.h"
#include "base/arena.h"

// Sets `walk` and the `held` clues, if the folder has that file. `clues` has a struct clues for
// each creator, by its id plus one. The holders are kept in the arena. False when memory runs out.
bool holders_read(const char *folder, struct record_walk *walk, const struct map *clues,
                  struct arena *arena);
