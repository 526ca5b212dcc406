#include "analysis/figures/costliest.h"

#include "record/cost.h"

static bool assign(struct buffer *buffer, struct span text)
{
    buffer_clear(buffer);
    buffer_append_span(buffer, text);
    return !buffer->failed;
}

static enum reduction take(void *state, const struct event *event)
{
    struct costliest *costliest = state;
    struct costly_method *methods = costliest->methods;
    const struct record_compilation *compilation = &event->record->compilation;
    if (!compilation_is_timed(compilation))
        return REDUCE_MORE;
    if (costliest->count < COSTLIEST_COUNT)
        costliest->count++;
    else if (compilation->jit_ns <= methods[COSTLIEST_COUNT - 1].jit_ns)
        return REDUCE_MORE;

    // The new entry reuses the buffers of the entry that drops off the end.
    size_t rank = costliest->count - 1;
    struct costly_method spare = methods[rank];
    for (; rank > 0 && methods[rank - 1].jit_ns < compilation->jit_ns; rank--)
        methods[rank] = methods[rank - 1];
    struct costly_method *method = &methods[rank];
    *method = spare;
    method->id = recording_id(event->process, compilation->id);
    method->jit_ns = compilation->jit_ns;
    method->code_bytes = compilation->code_bytes;
    method->has_code = compilation->address != 0;
    bool copied = assign(&method->name, compilation->name) &&
                  assign(&method->signature, compilation->signature) &&
                  assign(&method->module, event->image ? event->image->name : span_of(""));
    return copied ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

struct reducer costliest_reducer(struct costliest *costliest)
{
    return (struct reducer){
        .state = costliest, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}

void costliest_free(struct costliest *costliest)
{
    for (size_t i = 0; i < costliest->count; i++) {
        buffer_free(&costliest->methods[i].name);
        buffer_free(&costliest->methods[i].signature);
        buffer_free(&costliest->methods[i].module);
    }
}
