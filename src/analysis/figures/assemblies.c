#include "analysis/figures/assemblies.h"

bool assemblies_charge(struct cost_table *assemblies, const struct record_image *image,
                       uint64_t kind, struct cost cost)
{
    struct cost_row *row = cost_table_insert(assemblies, image ? image->name : span_of(""));
    if (!row)
        return false;
    cost_add(&row->cost, cost);
    uint64_t flags = image ? image->flags : 0;
    if (flags & IMAGE_READY_TO_RUN)
        row->marks |= ASSEMBLY_READY_TO_RUN;
    else if (flags & IMAGE_PRECOMPILED)
        row->marks |= ASSEMBLY_CODE_UNUSED;
    else if ((flags & IMAGE_ON_DISK) && kind == KIND_METHOD)
        row->marks |= ASSEMBLY_PRECOMPILABLE;
    return true;
}

static enum reduction take(void *state, const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    return assemblies_charge(state, event->image, compilation->kind, cost_of(compilation))
               ? REDUCE_MORE
               : REDUCE_OUT_OF_MEMORY;
}

struct reducer assemblies_reducer(struct cost_table *assemblies)
{
    return (struct reducer){
        .state = assemblies, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}
