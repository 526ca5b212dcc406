#include "analysis/figures/phases.h"

#define BUSY_NS (30 * NS_PER_MS) // in one second
#define QUIET_NS (3 * NS_PER_SECOND)

static void note_background(struct warm_up *warm_up, const struct record_compilation *compilation)
{
    struct cost cost = cost_of(compilation);
    if (!warm_up->cost.compilations)
        warm_up->first_ns = compilation->start_ns;
    cost_add(&warm_up->cost, cost);
    uint64_t second = compilation->start_ns / NS_PER_SECOND;
    if (second != warm_up->second)
        warm_up->second_jit_ns = 0;
    warm_up->second = second;
    warm_up->second_jit_ns += cost.jit_ns;
    if (warm_up->second_jit_ns >= BUSY_NS)
        warm_up->busy_until_ns = compilation->start_ns + cost.jit_ns;
}

static enum reduction take(void *state, const struct event *event)
{
    struct phases *phases = state;
    const struct record *record = event->record;
    if (record->type == RECORD_COMPILATION) {
        const struct record_compilation *compilation = &record->compilation;
        if (!start_clock_needs(compilation))
            return REDUCE_MORE;
        if (compilation->flags & COMPILED_IN_BACKGROUND && compilation->origin == ORIGIN_PROGRAM)
            note_background(&phases->warm_up, compilation);
    } else if (record->type == RECORD_CHECKPOINT) {
        (void)start_clock_adopt(&phases->clock, &record->checkpoint);
    }
    start_clock_apply(&phases->clock, record);
    return REDUCE_MORE;
}

struct process_phases phases_review(const struct phases *phases, const struct event *event)
{
    const struct selection *selection = &phases->selection;
    const struct process_summary *summary = phases->survey->last_process;
    uint64_t offset_ns = event->process->offset_ns;
    uint64_t now_ns = selection_clamp(selection, event->time_ns, offset_ns);
    struct start_clock clock = phases->clock;
    clock.given_ns = selection->start_ends_ns;
    struct process_phases result = {
        .pid = event->process->pid,
        .offset_ns = offset_ns,
        .has_start = !(summary->features & FEATURE_ATTACHED) && selection->since_ns <= offset_ns,
        .start = start_clock_end(&clock, now_ns),
        .warm_up = phases->warm_up,
        .seen_ns = now_ns,
    };
    uint64_t busy_ns = phases->warm_up.busy_until_ns;
    uint64_t first_ns = selection->since_ns > summary->detail_from_ns ? selection->since_ns
                                                                      : summary->detail_from_ns;
    uint64_t quiet_from_ns = busy_ns || first_ns < offset_ns ? busy_ns : first_ns - offset_ns;
    if (now_ns >= quiet_from_ns + QUIET_NS)
        result.warmth = WARMTH_WARM;
    else if (busy_ns)
        result.warmth = WARMTH_WARMING;
    return result;
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct phases *phases = state;
    struct process_phases result = phases_review(phases, event);
    buffer_append(&phases->processes, &result, sizeof result);
    phases->clock = (struct start_clock){0};
    phases->warm_up = (struct warm_up){0};
    return phases->processes.failed ? REDUCE_OUT_OF_MEMORY : REDUCE_MORE;
}

struct reducer phases_reducer(struct phases *phases, const struct survey *survey)
{
    phases->survey = survey;
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_MODULE_LOAD) |
                        RECORDS_OF(RECORD_CREATED_TYPE) | RECORDS_OF(RECORD_READY) |
                        RECORDS_OF(RECORD_CHECKPOINT);
    return (struct reducer){phases, types, take, end_process};
}

void phases_free(struct phases *phases)
{
    buffer_free(&phases->processes);
}

double warm_up_share(const struct warm_up *warm_up, uint64_t to_ns)
{
    return to_ns > warm_up->first_ns
               ? (double)warm_up->cost.jit_ns / (double)(to_ns - warm_up->first_ns)
               : 0;
}
