#include "record/population.h"

#include <string.h>

enum {
    LEAST_SHIFT = 20
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// Returns the base-2 logarithm of a bucket's width. Buckets are aligned powers of two, so that each
// lies wholly within one bucket when they are widened.
static unsigned shift_of(const struct population *population)
{
    // The first guess is never too large, and the loop raises it once at most.
    uint64_t buckets = (population->last_ns - population->first_ns) / POPULATION_BUCKETS;
    unsigned shift = buckets >> LEAST_SHIFT ? 64 - (unsigned)__builtin_clzll(buckets) : LEAST_SHIFT;
    while ((population->last_ns >> shift) - (population->first_ns >> shift) >= POPULATION_BUCKETS)
        shift++;
    return shift;
}

static void grow(struct population *population, unsigned shift, uint64_t time_ns, int64_t change)
{
    int32_t *bucket = &population->growth[(time_ns >> shift) - (population->first_ns >> shift)];
    *bucket = (int32_t)(*bucket + change);
}

static void add_growth(struct population *sum, const struct population *part)
{
    unsigned from = shift_of(part);
    unsigned to = shift_of(sum);
    for (uint64_t i = 0; i < POPULATION_BUCKETS; i++)
        if (part->growth[i])
            grow(sum, to, ((part->first_ns >> from) + i) << from, part->growth[i]);
}

// Widens the range of the buckets to include the time. This is rare, and is not inlined, so that
// the usual case needs no stack space for the copy.
__attribute__((noinline)) static void stretch(struct population *population, uint64_t time_ns)
{
    struct population before = *population;
    population->first_ns = least(population->first_ns, time_ns);
    population->last_ns = greatest(population->last_ns, time_ns);
    memset(population->growth, 0, sizeof population->growth);
    add_growth(population, &before);
}

// Makes sure that a bucket covers the time, and returns the resulting shift.
static inline unsigned cover_time(struct population *population, uint64_t time_ns)
{
    if (!population->made)
        population->first_ns = population->last_ns = time_ns;
    unsigned shift = shift_of(population);
    uint64_t first_ns = population->first_ns;
    if (time_ns >= first_ns && (time_ns >> shift) - (first_ns >> shift) < POPULATION_BUCKETS) {
        population->last_ns = greatest(population->last_ns, time_ns);
        return shift;
    }
    stretch(population, time_ns);
    return shift_of(population);
}

static void cover_epoch(struct population *population, uint64_t epoch)
{
    if (epoch <= population->newest_epoch)
        return;
    uint64_t steps = least(epoch - population->newest_epoch, POPULATION_EPOCHS);
    for (size_t i = POPULATION_EPOCHS; i-- > 0;) {
        population->live[least(i + steps, POPULATION_EPOCHS)] += population->live[i];
        population->live[i] = 0;
    }
    population->newest_epoch = epoch;
}

static uint32_t *cohort_of(struct population *population, uint64_t epoch)
{
    return &population->live[least(population->newest_epoch - epoch, POPULATION_EPOCHS)];
}

void population_add(struct population *population, uint64_t epoch, uint64_t time_ns)
{
    grow(population, cover_time(population, time_ns), time_ns, 1);
    cover_epoch(population, epoch);
    ++*cohort_of(population, epoch);
    population->made++;
    population->last_made_ns = greatest(population->last_made_ns, time_ns);
}

uint32_t population_remove(struct population *population, uint32_t count, uint64_t epoch,
                           uint64_t ended_epoch, uint64_t time_ns)
{
    if (epoch > population->newest_epoch)
        return 0;
    uint32_t *cohort = cohort_of(population, epoch);
    count = (uint32_t)least(count, *cohort);
    if (!count)
        return 0;
    *cohort -= count;
    population->freed += count;
    grow(population, cover_time(population, time_ns), time_ns, -(int64_t)count);
    uint64_t age = ended_epoch > epoch ? least(ended_epoch - epoch, UINT32_MAX) : 0;
    population->greatest_freed_age = (uint32_t)greatest(population->greatest_freed_age, age);
    return count;
}

void population_merge(struct population *sum, const struct population *part)
{
    if (!part->made)
        return;
    if (!sum->made) {
        *sum = *part;
        return;
    }
    (void)cover_time(sum, part->first_ns);
    (void)cover_time(sum, part->last_ns);
    add_growth(sum, part);
    cover_epoch(sum, part->newest_epoch);
    for (uint64_t i = 0; i <= POPULATION_EPOCHS && i <= part->newest_epoch; i++)
        *cohort_of(sum, part->newest_epoch - i) += part->live[i];
    sum->made += part->made;
    sum->freed += part->freed;
    sum->last_made_ns = greatest(sum->last_made_ns, part->last_made_ns);
    sum->greatest_freed_age = (uint32_t)greatest(sum->greatest_freed_age, part->greatest_freed_age);
}

bool population_is_sound(const struct population *population)
{
    if (population->first_ns > population->last_ns || population->freed > population->made ||
        population->made > UINT64_C(1) << 40)
        return false;
    unsigned shift = shift_of(population);
    uint64_t last = (population->last_ns >> shift) - (population->first_ns >> shift);
    for (uint64_t i = last + 1; i < POPULATION_BUCKETS; i++)
        if (population->growth[i])
            return false;
    return true;
}

uint64_t population_born_by(const struct population *population, uint64_t epoch)
{
    uint64_t count = 0;
    for (uint64_t i = population->newest_epoch - least(epoch, population->newest_epoch);
         i <= POPULATION_EPOCHS; i++)
        count += population->live[i];
    return count;
}

uint64_t population_bucket_ns(const struct population *population)
{
    return UINT64_C(1) << shift_of(population);
}

double population_size_at(const struct population *population, uint64_t time_ns)
{
    unsigned shift = shift_of(population);
    double size = 0;
    for (uint64_t i = 0; i < POPULATION_BUCKETS; i++) {
        uint64_t bucket = (population->first_ns >> shift) + i;
        uint64_t from_ns = greatest(bucket << shift, population->first_ns);
        uint64_t to_ns =
            bucket < population->last_ns >> shift ? (bucket + 1) << shift : population->last_ns;
        if (time_ns >= to_ns)
            size += population->growth[i];
        else if (time_ns > from_ns)
            size += population->growth[i] * (double)(time_ns - from_ns) / (double)(to_ns - from_ns);
    }
    return size;
}

// What existed before an attach counts as made at time 0. A few things may be added later, such as
// a method that was being compiled just then, and those must not make the whole population look
// new.
static bool is_mostly_from_before_attach(const struct population *population)
{
    uint64_t joined_later = 0;
    for (size_t i = 1; i < POPULATION_BUCKETS; i++)
        joined_later += population->growth[i] > 0 ? (uint64_t)population->growth[i] : 0;
    return population->first_ns == 0 && joined_later * 10 <= population_live(population);
}

uint64_t population_filled_ns(const struct population *population)
{
    if (is_mostly_from_before_attach(population))
        return 0;
    unsigned shift = shift_of(population);
    int64_t size = 0;
    for (uint64_t i = 0; i < POPULATION_BUCKETS; i++) {
        size += population->growth[i];
        if (size * 10 >= (int64_t)population_live(population) * 9)
            return least(((population->first_ns >> shift) + i + 1) << shift,
                         population->last_made_ns);
    }
    return population->last_made_ns;
}
