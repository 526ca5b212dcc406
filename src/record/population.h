// Counts things that are made and freed, such as methods or modules: how many live, how old they
// are, and when their number grew.
//
// A population has a fixed size and holds no pointers. It is not thread-safe.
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
    // The most collections that anything went through before it was freed.
    uint32_t greatest_freed_age;
    // Entry N counts the live things that were made N epochs before the newest. The last entry also
    // takes all that are older.
    uint32_t live[POPULATION_EPOCHS + 1];
    // Made minus freed, in equal buckets of time. The buckets double in width as time goes by.
    int32_t growth[POPULATION_BUCKETS];
};

void population_add(struct population *population, uint64_t epoch, uint64_t time_ns);
// Frees `count` things that were made in `epoch`, or as many of those as still live, and returns
// how many it freed. `ended_epoch` is the number of full collections that have ended.
uint32_t population_remove(struct population *population, uint32_t count, uint64_t epoch,
                           uint64_t ended_epoch, uint64_t time_ns);
void population_merge(struct population *sum, const struct population *part);
// Whether the fields are consistent. A population that was read from a file is safe to use only if
// they are.
bool population_is_sound(const struct population *population);

static inline uint64_t population_live(const struct population *population)
{
    return population->made - population->freed;
}

// How many live things were made in `epoch` or before. The count is too low if that epoch is so old
// that it no longer has an entry of its own.
uint64_t population_born_by(const struct population *population, uint64_t epoch);
// The size at that time, as far as the buckets tell. Within a bucket it changes evenly.
double population_size_at(const struct population *population, uint64_t time_ns);
uint64_t population_bucket_ns(const struct population *population);
// The time at which the population first had nine tenths of its present size.
uint64_t population_filled_ns(const struct population *population);
