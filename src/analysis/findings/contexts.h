// Finds the load contexts that were told to unload and did not, and the generated code that refers
// to their assemblies.
#pragma once

#include "analysis/findings/clues.h"

// Zeroed memory is empty.
struct contexts {
    struct map modules; // by id: the live ones whose context is known
    struct map told;    // by context: the epoch of that, plus one
    struct map holding; // by the id of a live dynamic method: its `held_module` and creator
};

void contexts_free(struct contexts *contexts);
// Takes any record. False when memory runs out.
bool contexts_apply(struct contexts *contexts, const struct record *record);
// Fills in the `told_` clues. `clues` has a struct clues for each creator, by its id plus one.
// `referrers` gets, under each creator plus one whose live methods refer to such a context, the
// creator plus one that loaded it. False when memory runs out.
bool contexts_judge(const struct contexts *contexts, const struct ledger *ledger,
                    const struct circumstances *around, const struct map *clues,
                    struct map *referrers);
