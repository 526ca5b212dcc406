#include "analysis/collections.h"

static enum reduction take(void *state, const struct event *event)
{
    struct collections *collections = state;
    collections->by_generation[event->record->collection.generation]++;
    return REDUCE_MORE;
}

struct reducer collections_reducer(struct collections *collections)
{
    return (struct reducer){
        .state = collections, .types = RECORDS_OF(RECORD_COLLECTION), .take = take};
}
