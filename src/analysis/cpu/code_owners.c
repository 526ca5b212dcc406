#include "analysis/cpu/code_owners.h"

#include <stdlib.h>

struct code_owner {
    uint64_t address, compilation;
    uint32_t code;
};

static int lowest_first(const void *left, const void *right)
{
    const struct code_owner *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

bool code_owners_open(struct code_owners *owners, const struct sample_file *file)
{
    const struct sample_frame *frames = (const struct sample_frame *)file->frames.data;
    size_t frame_count = file->frames.size / sizeof *frames, count = 0;
    struct code_owner *items = calloc(frame_count + 1, sizeof *items);
    *owners = (struct code_owners){items, 0};
    if (!items)
        return false;
    for (size_t i = 0; i < frame_count; i++)
        if (!sample_place_is_library(frames[i].place))
            items[count++].address = frames[i].place >> 1;
    qsort(items, count, sizeof *items, lowest_first);
    for (size_t i = 0; i < count; i++)
        if (!i || items[i].address != items[owners->count - 1].address)
            items[owners->count++] = items[i];
    return true;
}

void code_owners_free(struct code_owners *owners)
{
    free(owners->items);
    *owners = (struct code_owners){0};
}

static size_t first_from(const struct code_owners *owners, uint64_t address)
{
    size_t low = 0;
    for (size_t high = owners->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (owners->items[middle].address >= address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool is_within(const struct code_owners *owners, size_t index, uint64_t start, uint64_t size)
{
    return index < owners->count && owners->items[index].address - start < size;
}

bool code_owners_care_for(const struct code_owners *owners, uint64_t start, uint64_t size)
{
    return is_within(owners, first_from(owners, start), start, size);
}

void code_owners_claim(struct code_owners *owners, uint64_t start, uint64_t size,
                       uint64_t compilation, uint32_t code)
{
    for (size_t i = first_from(owners, start); is_within(owners, i, start, size); i++) {
        owners->items[i].compilation = compilation;
        owners->items[i].code = code;
    }
}

void code_owners_release(struct code_owners *owners, uint64_t start, uint64_t size,
                         uint64_t compilation)
{
    for (size_t i = first_from(owners, start); is_within(owners, i, start, size); i++)
        if (owners->items[i].compilation == compilation)
            owners->items[i].code = 0;
}

uint32_t code_owners_find(const struct code_owners *owners, uint64_t address)
{
    size_t index = first_from(owners, address);
    return is_within(owners, index, address, 1) ? owners->items[index].code : 0;
}
