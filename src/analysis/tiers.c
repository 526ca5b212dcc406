#include "analysis/tiers.h"

static enum reduction take(void *state, const struct event *event)
{
    struct tiers *tiers = state;
    const struct record_compilation *compilation = &event->record->compilation;
    cost_add(&tiers->costs[compilation->tier], cost_of(compilation));
    return REDUCE_MORE;
}

struct reducer tiers_reducer(struct tiers *tiers)
{
    return (struct reducer){.state = tiers, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}
