#include "analysis/figures/reasons.h"

static enum reduction take(void *state, const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    if (!compilation->reason || !compilation_is_plain(compilation))
        return REDUCE_MORE;
    struct reason_sum *sum = &((struct reasons *)state)->sums[compilation->reason];
    struct cost cost = cost_of(compilation);
    cost_add(&sum->cost, cost);
    return assemblies_charge(&sum->assemblies, event->image, KIND_METHOD, cost)
               ? REDUCE_MORE
               : REDUCE_OUT_OF_MEMORY;
}

struct reducer reasons_reducer(struct reasons *reasons)
{
    return (struct reducer){
        .state = reasons, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}

void reasons_free(struct reasons *reasons)
{
    for (size_t i = 0; i < WHY_COUNT; i++)
        cost_table_free(&reasons->sums[i].assemblies);
}

void reasons_sort(struct reasons *reasons)
{
    for (size_t i = 0; i < WHY_COUNT; i++)
        cost_table_sort(&reasons->sums[i].assemblies);
}

size_t reasons_rank(const struct reasons *reasons, enum compilation_reason order[WHY_COUNT])
{
    size_t count = 0;
    for (enum compilation_reason reason = 0; reason < WHY_COUNT; reason++) {
        const struct cost *cost = &reasons->sums[reason].cost;
        if (!cost->compilations)
            continue;
        size_t place = count++;
        for (; place && reasons->sums[order[place - 1]].cost.blocking_ns < cost->blocking_ns;
             place--)
            order[place] = order[place - 1];
        order[place] = reason;
    }
    return count;
}
