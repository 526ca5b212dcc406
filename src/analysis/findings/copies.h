// Tells what sets one live copy of a collectible module apart from the other copies that a process
// loaded. When all copies but one have unloaded, that hints at what holds the last.
#pragma once

#include "base/map.h"
#include "record/records.h"

// Zeroed memory is empty.
struct copies {
    struct map live;     // by module id
    struct map compiled; // the hash of a method's name -> how often it was compiled
};

struct copy_marks {
    struct span context; // the name of its AssemblyLoadContext; may be empty
    struct span methods[3];
    size_t method_count; // how many only this copy compiled; `methods` names the first few
    uint64_t example;    // the compilation of methods[0], or 0
};

void copies_free(struct copies *copies);
// Takes any record. False when memory runs out.
bool copies_apply(struct copies *copies, const struct record *record,
                  const struct record_image *image);
// The spans last until the next record is applied.
struct copy_marks copies_marks(const struct copies *copies, uint64_t module);
