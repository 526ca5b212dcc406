#include "base/map.h"

#include <stdlib.h>

enum {
    SMALLEST_CAPACITY = 16
};

// Linear probing over a power-of-two table. Removal closes the gap, so there are no tombstones.
static size_t home_of(const struct map *map, uint64_t key)
{
    key = (key ^ (key >> 32)) * 0x9E3779B97F4A7C15U;
    return (size_t)(key ^ (key >> 29)) & (map->capacity - 1);
}

static struct map_slot *probe(const struct map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->slots[index].key && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static bool resize(struct map *map, size_t capacity)
{
    struct map resized = {calloc(capacity, sizeof(struct map_slot)), capacity, map->count};
    if (!resized.slots)
        return false;
    for (struct map_slot *slot = NULL; (slot = map_next(map, slot));)
        *probe(&resized, slot->key) = *slot;
    free(map->slots);
    *map = resized;
    return true;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

void map_free_with_values(struct map *map)
{
    for (struct map_slot *slot = NULL; (slot = map_next(map, slot));)
        free(slot->pointer);
    map_free(map);
}

struct map_slot *map_find(const struct map *map, uint64_t key)
{
    if (!key || !map->count)
        return NULL;
    struct map_slot *slot = probe(map, key);
    return slot->key ? slot : NULL;
}

struct map_slot *map_insert(struct map *map, uint64_t key)
{
    if (!key || (!map->capacity && !resize(map, SMALLEST_CAPACITY)))
        return NULL;
    struct map_slot *slot = probe(map, key);
    if (slot->key)
        return slot;
    if ((map->count + 1) * 4 > map->capacity * 3) {
        if (!resize(map, map->capacity * 2))
            return NULL;
        slot = probe(map, key);
    }
    *slot = (struct map_slot){.key = key};
    map->count++;
    return slot;
}

void *map_get(const struct map *map, uint64_t key)
{
    struct map_slot *slot = map_find(map, key);
    return slot ? slot->pointer : NULL;
}

bool map_put(struct map *map, uint64_t key, void *pointer)
{
    struct map_slot *slot = map_insert(map, key);
    if (slot)
        slot->pointer = pointer;
    return slot != NULL;
}

void *map_remove(struct map *map, uint64_t key)
{
    struct map_slot *slot = map_find(map, key);
    if (!slot)
        return NULL;
    void *pointer = slot->pointer;
    size_t mask = map->capacity - 1;
    size_t gap = (size_t)(slot - map->slots);
    for (size_t next = (gap + 1) & mask; map->slots[next].key; next = (next + 1) & mask) {
        size_t distance_from_home = (next - home_of(map, map->slots[next].key)) & mask;
        if (distance_from_home >= ((next - gap) & mask)) {
            map->slots[gap] = map->slots[next];
            gap = next;
        }
    }
    map->slots[gap] = (struct map_slot){0};
    map->count--;
    // The table shrinks with its contents. If shrinking fails, the larger table still works.
    if (map->capacity > SMALLEST_CAPACITY && map->count * 8 < map->capacity)
        (void)resize(map, map->capacity / 2);
    return pointer;
}

struct map_slot *map_next(const struct map *map, const struct map_slot *previous)
{
    for (size_t i = previous ? (size_t)(previous - map->slots) + 1 : 0; i < map->capacity; i++)
        if (map->slots[i].key)
            return &map->slots[i];
    return NULL;
}
