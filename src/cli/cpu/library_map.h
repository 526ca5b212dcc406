// Tells which file's code lies at an address of one process. It is for one thread.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

// Zeroed memory is empty.
struct library_map {
    struct buffer ranges; // by address, and apart
    struct arena names;
};

void library_map_free(struct library_map *map);
// Replaces whatever lay there. An empty path stands for code that no file holds.
void library_map_put(struct library_map *map, uint64_t start, uint64_t size, struct span path);
// The file's name without its folders, or an empty span.
struct span library_map_find(const struct library_map *map, uint64_t address);
