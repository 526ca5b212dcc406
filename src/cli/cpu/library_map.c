#include "cli/cpu/library_map.h"

struct range {
    uint64_t start, end;
    struct span name;
};

void library_map_free(struct library_map *map)
{
    buffer_free(&map->ranges);
    arena_free(&map->names);
}

static size_t count_of(const struct library_map *map)
{
    return map->ranges.size / sizeof(struct range);
}

static size_t first_that_ends_after(const struct library_map *map, uint64_t address)
{
    const struct range *ranges = (const struct range *)map->ranges.data;
    size_t low = 0;
    for (size_t high = count_of(map); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct span library_map_find(const struct library_map *map, uint64_t address)
{
    const struct range *ranges = (const struct range *)map->ranges.data;
    size_t index = first_that_ends_after(map, address);
    return index < count_of(map) && ranges[index].start <= address ? ranges[index].name
                                                                   : (struct span){0};
}

void library_map_put(struct library_map *map, uint64_t start, uint64_t size, struct span path)
{
    const uint8_t *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
    struct span name =
        slash ? (struct span){slash + 1, (size_t)(path.data + path.size - slash - 1)} : path;
    struct range *ranges = (struct range *)map->ranges.data;
    size_t count = count_of(map), first = first_that_ends_after(map, start), end = first;
    // The kernel also tells when a part of a mapping gets other rights, which leaves the rest in
    // place.
    struct range added = {start, start + size, {0}};
    for (; end < count && ranges[end].start < start + size; end++) {
        if (span_equals(ranges[end].name, name))
            added = (struct range){
                ranges[end].start < added.start ? ranges[end].start : added.start,
                ranges[end].end > added.end ? ranges[end].end : added.end, ranges[end].name};
    }
    if (name.size && !added.name.size)
        added.name = arena_copy(&map->names, name);
    size_t kept = added.name.data ? 1 : 0;
    if ((!kept && first == end) || !buffer_extend(&map->ranges, sizeof added))
        return;
    ranges = (struct range *)map->ranges.data;
    memmove(ranges + first + kept, ranges + end, (count - end) * sizeof added);
    if (kept)
        ranges[first] = added;
    buffer_truncate(&map->ranges, (count - (end - first) + kept) * sizeof added);
}
