#include "analysis/findings/harm.h"

#include "analysis/findings/trend.h"

#define LARGEST_BYTES 1e18

enum {
    MINUTES_AHEAD = 10,
    BYTES_PER_CORE = 100000000,
};

static uint64_t as_bytes(double amount)
{
    return amount < LARGEST_BYTES ? (uint64_t)amount : (uint64_t)LARGEST_BYTES;
}

static double estimate_without_verdict(const struct creator_stats *stats)
{
    double modules = (double)population_live(&stats->modules);
    return (double)population_live(&stats->methods) * METHOD_BYTES +
           (double)stats->types.made * TYPE_BYTES +
           modules * (ASSEMBLY_BYTES + (double)stats->loaded_bytes /
                                           ((double)stats->modules.made + (modules == 0))) +
           (double)creator_stats_live_bytes(stats);
}

struct harm harm_of(const struct verdict *verdict, const struct creator_stats *stats,
                    const struct clues *clues, const struct circumstances *around,
                    uint64_t most_bytes)
{
    uint64_t now_ns = around->clock.now_ns;
    struct harm harm = {.cpu_share =
                            now_ns ? (double)(stats->jit_ns + stats->emit_ns) / (double)now_ns : 0};
    if (verdict->kind != FINDING_LEAK && verdict->kind != FINDING_GROWTH) {
        harm.held_bytes = verdict->kind == FINDING_CHURN
                              ? as_bytes((double)verdict->survivors * (double)verdict->bytes_each)
                              : as_bytes(estimate_without_verdict(stats));
        return harm;
    }
    bool are_methods = verdict->subject == SUBJECT_METHODS;
    const struct held *held = are_methods ? &clues->methods : &clues->modules;
    double each = (double)verdict->bytes_each;
    if (held->chief)
        each += (double)held->retained_bytes / (double)(held->count + held->earlier) -
                (are_methods ? METHOD_BYTES - METHOD_NATIVE_BYTES : 0);
    harm.is_measured = held->chief && are_methods;

    // Those that are too young to tell are taken to fare like the rest.
    double tested = (double)(verdict->survivors + verdict->made - verdict->live);
    double kept_share =
        verdict->kind == FINDING_LEAK && tested > 0 ? (double)verdict->survivors / tested : 1;
    double count = (double)verdict->survivors + (double)verdict->earlier;
    if (verdict->live > verdict->survivors && !harm.is_measured)
        count += kept_share * (double)(verdict->live - verdict->survivors);
    if (!harm.is_measured && most_bytes && count * each > (double)most_bytes)
        each = (double)most_bytes / count;
    harm.held_bytes = as_bytes(count * each);
    const struct population *population = verdict_population(verdict, stats);
    if (verdict->made)
        harm.bytes_per_minute = as_bytes(each * (population->freed ? 1 : kept_share) *
                                         trend_per_minute(population, now_ns));
    return harm;
}

void harm_add(struct harm *sum, const struct harm *part)
{
    sum->held_bytes += part->held_bytes;
    sum->bytes_per_minute += part->bytes_per_minute;
    sum->cpu_share += part->cpu_share;
}

double harm_score(const struct harm *harm, enum finding_kind kind)
{
    double bytes = (double)harm->held_bytes + (double)harm->bytes_per_minute * MINUTES_AHEAD;
    // What is not known to be a leak counts for a tenth of one.
    if (kind != FINDING_LEAK && kind != FINDING_STUCK)
        bytes /= 10;
    return bytes + harm->cpu_share * BYTES_PER_CORE;
}
