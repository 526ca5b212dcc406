#include "record/sketch.h"

#include <string.h>

static inline void insert(struct sketch *sketch, uint32_t value)
{
    if (sketch->is_estimate && sketch->count == SKETCH_SIZE &&
        value > sketch->smallest[SKETCH_SIZE - 1])
        return;
    size_t place = sketch->count;
    while (place && sketch->smallest[place - 1] > value)
        place--;
    if (place && sketch->smallest[place - 1] == value)
        return;
    if (sketch->count == SKETCH_SIZE)
        sketch->is_estimate = true;
    else
        sketch->count++;
    if (place == SKETCH_SIZE)
        return;
    memmove(&sketch->smallest[place + 1], &sketch->smallest[place],
            (sketch->count - 1 - place) * sizeof value);
    sketch->smallest[place] = value;
}

void sketch_add(struct sketch *sketch, uint64_t hash)
{
    insert(sketch, (uint32_t)(hash >> 32));
}

void sketch_merge(struct sketch *sum, const struct sketch *part)
{
    for (size_t i = 0; i < part->count; i++)
        insert(sum, part->smallest[i]);
    sum->is_estimate |= part->is_estimate;
}

uint64_t sketch_distinct(const struct sketch *sketch, uint64_t added)
{
    if (!sketch->is_estimate)
        return sketch->count;
    uint64_t largest = sketch->smallest[SKETCH_SIZE - 1];
    uint64_t estimate = ((uint64_t)(SKETCH_SIZE - 1) << 32) / (largest + 1);
    if (estimate <= SKETCH_SIZE)
        estimate = SKETCH_SIZE + 1;
    return estimate < added ? estimate : added;
}
