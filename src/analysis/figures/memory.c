#include "analysis/figures/memory.h"

enum {
    MOST_SAMPLES = 256 // of one process
};

size_t memory_count(const struct memory *memory)
{
    return memory->samples.size / sizeof(struct memory_sample);
}

const struct memory_sample *memory_samples(const struct memory *memory)
{
    return (const void *)memory->samples.data;
}

// Drops each sample of the current process that is too close to the one before it. The first and
// the last are always kept.
static void thin(struct memory *memory)
{
    struct memory_sample *samples = (void *)memory->samples.data;
    size_t last = memory_count(memory) - 1;
    uint64_t spacing_ns =
        (samples[last].time_ns - samples[memory->first].time_ns) / (MOST_SAMPLES / 2);
    size_t kept = memory->first + 1;
    for (size_t i = kept; i <= last; i++)
        if (i == last || samples[i].time_ns > samples[kept - 1].time_ns + spacing_ns)
            samples[kept++] = samples[i];
    buffer_truncate(&memory->samples, kept * sizeof *samples);
}

static enum reduction take(void *state, const struct event *event)
{
    struct memory *memory = state;
    uint64_t code_bytes = totals_all_live_bytes(memory->totals);
    uint64_t earlier = memory->earlier_code_bytes;
    struct memory_sample sample = {
        .pid = event->process->pid,
        .ordinal = event->process->ordinal,
        .time_ns = event->time_ns,
        .resident_bytes = event->record->memory.resident_bytes,
        .live_code_bytes = code_bytes > earlier ? code_bytes - earlier : 0,
    };
    size_t count = memory_count(memory);
    if (count > memory->first && sample.time_ns < memory_samples(memory)[count - 1].time_ns)
        return REDUCE_MORE;
    buffer_append(&memory->samples, &sample, sizeof sample);
    if (memory_count(memory) - memory->first > MOST_SAMPLES)
        thin(memory);
    return memory->samples.failed ? REDUCE_OUT_OF_MEMORY : REDUCE_MORE;
}

static enum reduction end_process(void *state, UNUSED const struct event *event)
{
    struct memory *memory = state;
    memory->first = memory_count(memory);
    memory->earlier_code_bytes = totals_all_live_bytes(memory->totals);
    return REDUCE_MORE;
}

struct reducer memory_reducer(struct memory *memory)
{
    return (struct reducer){memory, RECORDS_OF(RECORD_MEMORY), take, end_process};
}

void memory_free(struct memory *memory)
{
    buffer_free(&memory->samples);
}
