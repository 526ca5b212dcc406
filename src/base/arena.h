// Many small allocations that are freed together.
#pragma once

#include "base/span.h"

// Zeroed memory is an empty arena.
struct arena {
    struct arena_block *newest;
};

void arena_free(struct arena *arena);
// Zeroed and aligned to 8 bytes; NULL when memory runs out.
void *arena_allocate(struct arena *arena, size_t size);
// A copy with a terminator after it; its `data` is NULL when memory runs out.
struct span arena_copy(struct arena *arena, struct span bytes);
