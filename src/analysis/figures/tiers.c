#include "analysis/figures/tiers.h"

static enum reduction take(void *state, const struct event *event)
{
    struct tiers *tiers = state;
    if (event->record->type == RECORD_CHECKPOINT) {
        for (size_t tier = 0; tier < TIER_COUNT; tier++)
            cost_add(&tiers->costs[tier], cursor_missed(event->cursor)->tiers[tier]);
        return REDUCE_MORE;
    }
    const struct record_compilation *compilation = &event->record->compilation;
    cost_add(&tiers->costs[compilation->tier], cost_of(compilation));
    return REDUCE_MORE;
}

struct reducer tiers_reducer(struct tiers *tiers)
{
    return (struct reducer){.state = tiers,
                            .types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_CHECKPOINT),
                            .take = take};
}
