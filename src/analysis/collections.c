#include "analysis/collections.h"

static enum reduction take(void *state, const struct event *event)
{
    struct collections *collections = state;
    if (event->record->type == RECORD_COLLECTION)
        collections->by_generation[event->record->collection.generation]++;
    else
        for (size_t i = 0; i < COUNT_OF(collections->by_generation); i++)
            collections->by_generation[i] += cursor_missed(event->cursor)->collections[i];
    return REDUCE_MORE;
}

struct reducer collections_reducer(struct collections *collections)
{
    return (struct reducer){.state = collections,
                            .types = RECORDS_OF(RECORD_COLLECTION) | RECORDS_OF(RECORD_CHECKPOINT),
                            .take = take};
}
