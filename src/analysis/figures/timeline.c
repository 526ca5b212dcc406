#include "analysis/figures/timeline.h"

#include "base/clock.h"

static void widen(struct timeline *timeline)
{
    for (size_t i = 1; i < TIMELINE_BUCKETS; i++) {
        struct cost moved = timeline->buckets[i];
        timeline->buckets[i] = (struct cost){0};
        cost_add(&timeline->buckets[i / 2], moved);
    }
    timeline->count = (timeline->count + 1) / 2;
    timeline->doublings++;
}

size_t timeline_reach(struct timeline *timeline, uint64_t time_ns)
{
    uint64_t ms = time_ns > timeline->start_ns ? (time_ns - timeline->start_ns) / NS_PER_MS : 0;
    while (ms >> timeline->doublings >= TIMELINE_BUCKETS)
        widen(timeline);
    size_t index = (size_t)(ms >> timeline->doublings);
    if (index >= timeline->count)
        timeline->count = index + 1;
    return index;
}

uint64_t timeline_bucket_ns(const struct timeline *timeline)
{
    return NS_PER_MS << timeline->doublings;
}

static enum reduction take(void *state, const struct event *event)
{
    struct timeline *timeline = state;
    // If the first rows were dropped, start at the checkpoint, or the time before it would look
    // idle.
    if (event->record->type == RECORD_CHECKPOINT) {
        if (!timeline->count)
            timeline->start_ns = event->time_ns;
        return REDUCE_MORE;
    }
    const struct record_compilation *compilation = &event->record->compilation;
    if (compilation->origin == ORIGIN_EARLIER)
        return REDUCE_MORE;
    cost_add(&timeline->buckets[timeline_reach(timeline, event->time_ns)], cost_of(compilation));
    return REDUCE_MORE;
}

struct reducer timeline_reducer(struct timeline *timeline)
{
    return (struct reducer){.state = timeline,
                            .types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_CHECKPOINT),
                            .take = take};
}
