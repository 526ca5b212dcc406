#include "analysis/assemblies.h"

static enum reduction take(void *state, const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    const struct record_image *image = event->image;
    struct tally_row *row = tally_insert(state, image ? image->name : span_of(""));
    if (!row)
        return REDUCE_OUT_OF_MEMORY;
    cost_add(&row->cost, cost_of(compilation));
    uint64_t flags = image ? image->flags : 0;
    if (flags & IMAGE_READY_TO_RUN)
        row->marks |= ASSEMBLY_READY_TO_RUN;
    else if ((flags & IMAGE_ON_DISK) && compilation->kind == KIND_METHOD)
        row->marks |= ASSEMBLY_PRECOMPILABLE;
    return REDUCE_MORE;
}

struct reducer assemblies_reducer(struct tally *assemblies)
{
    return (struct reducer){
        .state = assemblies, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}
