// An arena serves many small allocations, and frees them all together.
//
// What it returns belongs to the arena, and stays in place until arena_free. It is not thread-safe.
#pragma once

#include "base/span.h"

// Zeroed memory is an empty arena.
struct arena {
    struct arena_block *newest;
};

void arena_free(struct arena *arena);
// Returns zeroed memory that is aligned to 8 bytes, or NULL when memory runs out.
void *arena_allocate(struct arena *arena, size_t size);
// Copies the bytes and adds a terminator. The result's `data` is NULL when memory runs out.
struct span arena_copy(struct arena *arena, struct span bytes);
