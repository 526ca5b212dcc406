// What sets each live collectible module apart from the other copies that a process loaded.
#pragma once

#include "base/map.h"
#include "record/records.h"

// Zeroed memory is empty.
struct copies {
    struct map live;     // by module id
    struct map compiled; // the hash of a method's name -> how often it was compiled
};

struct oddity {
    struct span context; // the name of its AssemblyLoadContext; may be empty
    struct span methods[3];
    size_t method_count; // of those that no other copy compiled; the first are in `methods`
    uint64_t example;    // the compilation of the first of them, or 0
};

void copies_free(struct copies *copies);
// Takes any record. False when memory runs out.
bool copies_apply(struct copies *copies, const struct record *record,
                  const struct record_image *image);
// The spans last until the next record is applied.
struct oddity copies_oddity(const struct copies *copies, uint64_t module);
