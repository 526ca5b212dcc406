#include "analysis/findings/trend.h"

#include "base/clock.h"

#include <math.h>

// At a steady rate, half of all arrivals fall into the later half of the time.
#define LEAST_STEADY_SHARE 0.4
#define MOST_LEVELLING_SHARE 0.3
// Within a shorter burst, a change of pace tells of the machine's load and not of the program.
#define LEAST_SPAN_NS (250 * NS_PER_MS)

enum {
    LEAST_BUCKETS = 4
};

struct halves {
    double share; // of the later one
    double error; // the standard error of that, if arrivals are random
};

static struct halves compare_halves(const struct population *population, uint64_t from_ns,
                                    uint64_t to_ns)
{
    double start = from_ns > population->first_ns ? population_size_at(population, from_ns) : 0;
    double middle = population_size_at(population, from_ns + (to_ns - from_ns) / 2);
    double end = population_size_at(population, to_ns + population_bucket_ns(population));
    if (end - start < 1)
        return (struct halves){0, 1};
    return (struct halves){(end - middle) / (end - start), 0.5 / sqrt(end - start)};
}

static bool is_steady(struct halves halves, double errors)
{
    return halves.share >= LEAST_STEADY_SHARE &&
           halves.share - errors * halves.error >= MOST_LEVELLING_SHARE;
}

static bool is_levelling(struct halves halves)
{
    return halves.share + 3 * halves.error < 0.5;
}

enum trend trend_of(const struct population *population, uint64_t now_ns)
{
    uint64_t from_ns = population->first_ns;
    uint64_t to_ns = population->last_made_ns > from_ns ? population->last_made_ns : from_ns;
    if (to_ns - from_ns < LEAST_SPAN_NS ||
        (to_ns - from_ns) / LEAST_BUCKETS < population_bucket_ns(population))
        return TREND_STEADY;
    // A burst at the start can hide a steady rest, so the later half is also looked at alone. A
    // cache slows down less within that, and so it takes more to be believed.
    struct halves whole = compare_halves(population, from_ns, to_ns);
    struct halves late = compare_halves(population, from_ns + (to_ns - from_ns) / 2, to_ns);
    if (is_steady(whole, 2) || is_steady(late, 3))
        return TREND_STEADY;
    bool has_slowed = whole.share < LEAST_STEADY_SHARE && now_ns > to_ns &&
                      is_levelling(compare_halves(population, from_ns, now_ns));
    return has_slowed || is_levelling(whole) ? TREND_LEVELLING : TREND_UNCLEAR;
}

bool trend_lasts_until(const struct population *population, uint64_t now_ns)
{
    return now_ns < population->first_ns + LEAST_SPAN_NS ||
           is_steady(compare_halves(population, population->first_ns, now_ns), 2);
}

double trend_later_floor(const struct population *population)
{
    uint64_t step_ns = (population->last_ns - population->first_ns) / POPULATION_BUCKETS;
    double floor = (double)population_live(population);
    for (uint64_t i = POPULATION_BUCKETS / 2; i < POPULATION_BUCKETS; i++) {
        double size = population_size_at(population, population->first_ns + i * step_ns);
        floor = size < floor ? size : floor;
    }
    return floor;
}

double trend_per_minute(const struct population *population, uint64_t now_ns)
{
    if (now_ns <= population->first_ns + 1)
        return 0;
    uint64_t half_ns = (now_ns - population->first_ns) / 2;
    double added =
        (double)population_live(population) - population_size_at(population, now_ns - half_ns);
    return added > 0 ? added * 60 * (double)NS_PER_SECOND / (double)half_ns : 0;
}
