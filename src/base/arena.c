#include "base/arena.h"

#include <stdlib.h>

enum {
    BLOCK_SIZE = 16 * 1024,
    ALIGNMENT = 8
};

struct arena_block {
    struct arena_block *older;
    size_t used;
    size_t capacity;
    uint8_t bytes[];
};

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}

void *arena_allocate(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->newest;
    if (!block || size > block->capacity - block->used) {
        size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        block = calloc(1, sizeof *block + capacity);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

struct span arena_copy(struct arena *arena, struct span bytes)
{
    uint8_t *copy = arena_allocate(arena, bytes.size + 1);
    if (copy && bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    return (struct span){copy, copy ? bytes.size : 0};
}
