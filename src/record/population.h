// Things that are made and freed: how many live, how old they are, and when their number grew.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    POPULATION_EPOCHS = 8,
    POPULATION_BUCKETS = 32
};

// Zeroed memory is an empty population. An epoch is the number of full collections started.
struct population {
    uint64_t made;
    uint64_t freed;
    uint64_t first_ns; // of anything made or freed
    uint64_t last_ns;
    uint64_t last_made_ns;
    uint64_t newest_epoch;
    uint32_t greatest_freed_age;
    uint32_t live[POPULATION_EPOCHS + 1]; // born that many epochs before the newest; then all older
    int32_t growth[POPULATION_BUCKETS];   // made less freed; a bucket doubles as time goes by
};

void population_add(struct population *population, uint64_t epoch, uint64_t time_ns);
// Frees no more than live of that epoch, and returns how many that was.
uint32_t population_remove(struct population *population, uint32_t count, uint64_t epoch,
                           uint64_t ended_epoch, uint64_t time_ns);
void population_merge(struct population *sum, const struct population *part);
// Whether the functions here could have made it. One from a file is safe to use only then.
bool population_is_sound(const struct population *population);

static inline uint64_t population_live(const struct population *population)
{
    return population->made - population->freed;
}

// How many were born in `epoch` or before, and still live. Too few if it is no longer told apart.
uint64_t population_born_by(const struct population *population, uint64_t epoch);
// When it first had nine tenths of its present size.
uint64_t population_filled_ns(const struct population *population);
