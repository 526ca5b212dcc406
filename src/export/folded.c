// One line for each creator stack: its frames, outermost first, and then its weight.
#include "base/text.h"
#include "export/stack_costs.h"

#include <inttypes.h>

// The format has no escapes, so a semicolon is spelled out as control characters are.
static void append_frame(struct buffer *out, const struct source_frame *frame)
{
    uint8_t storage[256];
    struct buffer name = buffer_in(storage, sizeof storage);
    stack_costs_name_frame(frame, &name);
    for (struct span rest = buffer_span(&name); rest.data;) {
        text_append_safe(out, span_take_until(&rest, ';'));
        if (rest.data)
            buffer_append_text(out, "\\x3b");
    }
    out->failed |= name.failed;
    buffer_free(&name);
}

static enum reduction write_stack(void *state, const struct stack_cost *cost)
{
    struct export_job *job = state;
    struct buffer *out = &job->output->pending;
    if (!cost->weights[job->weight])
        return REDUCE_MORE;
    for (size_t i = cost->frame_count; i--;) {
        append_frame(out, &cost->frames[i]);
        buffer_append_u8(out, i ? ';' : ' ');
    }
    buffer_printf(out, "%" PRIu64 "\n", cost->weights[job->weight]);
    return export_row_done(job);
}

static bool write_folded(struct export_job *job, struct error *error)
{
    struct view *view = &job->view;
    if (!view_survey(view, error))
        return false;
    if (job->weight != WEIGHT_CPU)
        return stack_costs_read(job, write_stack, job, error);
    struct cpu_profile cpu = {0};
    bool done =
        cpu_profile_read(&cpu, view->recording, &view->selection, &view->survey, error) &&
        (cpu.sampled.size ||
         error_set(error,
                   "the recording has no CPU time. Record with 'run --cpu' or 'attach --cpu'.")) &&
        stack_costs_offer_cpu(&cpu, write_stack, job, error);
    cpu_profile_free(&cpu);
    return done;
}

const struct export_format export_folded = {
    .name = "folded",
    .summary = "folded creator stacks, for flame graph tools",
    .traits = EXPORT_TAKES_WEIGHT,
    .row_noun = "stack",
    .write = write_folded,
};
