// A hash map from non-zero 64-bit keys to 64-bit numbers or to pointers.
//
// Keys are ids, addresses or hashes. Key 0 is never found and cannot be stored. What a stored
// pointer points to stays the caller's. Several threads may read a map while none changes it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t key;
    union {
        uint64_t number;
        void *pointer;
    };
};

// Zeroed memory is an empty map.
struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

void map_free(struct map *map);
// Also calls free() on every pointer.
void map_free_with_values(struct map *map);

// Returns the key's slot, or NULL. A slot stays valid until the next insertion or removal.
struct map_slot *map_find(const struct map *map, uint64_t key);
// Finds the key's slot, or adds one with a zero value. NULL when memory runs out.
struct map_slot *map_insert(struct map *map, uint64_t key);

// Returns the key's pointer, or NULL.
void *map_get(const struct map *map, uint64_t key);
// Replaces any earlier pointer, without freeing it. Returns false when memory runs out.
bool map_put(struct map *map, uint64_t key, void *pointer);
// Returns the pointer that was stored, or NULL.
void *map_remove(struct map *map, uint64_t key);

// Iterates in no particular order: pass NULL, then the slot last returned.
struct map_slot *map_next(const struct map *map, const struct map_slot *previous);
