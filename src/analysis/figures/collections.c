#include "analysis/figures/collections.h"

static enum reduction take(void *state, const struct event *event)
{
    struct collections *collections = state;
    if (event->record->type == RECORD_COLLECTION) {
        const struct record_collection *collection = &event->record->collection;
        collections->by_generation[collection->generation]++;
        collections->forced += collection->pause_ns != 0;
        collections->forced_pause_ns += collection->pause_ns;
        return REDUCE_MORE;
    }
    const struct running_totals *missed = cursor_missed(event->cursor);
    for (size_t i = 0; i < COUNT_OF(collections->by_generation); i++)
        collections->by_generation[i] += missed->collections[i];
    collections->forced += missed->forced_collections;
    collections->forced_pause_ns += missed->forced_pause_ns;
    return REDUCE_MORE;
}

struct reducer collections_reducer(struct collections *collections)
{
    return (struct reducer){.state = collections,
                            .types = RECORDS_OF(RECORD_COLLECTION) | RECORDS_OF(RECORD_CHECKPOINT),
                            .take = take};
}
