// The wording of a slow start: compiling ordinary methods blocked the program before it was ready.
#include "view/findings/wording.h"
#include "view/phases.h"
#include "view/remedies.h"
#include "view/units.h"

#define LEAST_FOR_MULTICORE_NS (300 * NS_PER_MS)

static struct finding_size size_of(const struct site_row *row)
{
    return (struct finding_size){row->stats.compilations, row->stats.compilations, "compilations"};
}

static const char *note_on(const struct cost_row *assembly)
{
    if (assembly->marks & ASSEMBLY_CODE_UNUSED)
        return ", its ReadyToRun code is not used";
    return assembly->marks & ASSEMBLY_PRECOMPILABLE ? ", no ReadyToRun code" : "";
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct slow_start *slow = &row->slow_start;
    buffer_printf(out, "%s compilations of ordinary methods blocked the program for %s",
                  units_count(slow->cost.compilations).text,
                  units_duration(slow->cost.blocking_ns).text);
    buffer_append_u8(out, ' ');
    phases_append_start_end(slow->end, out);
    if (slow->cost.jit_ns > slow->cost.blocking_ns)
        buffer_printf(out, ", beside %s in the background",
                      units_duration(slow->cost.jit_ns - slow->cost.blocking_ns).text);
    for (size_t i = 0; i < slow->assembly_count; i++) {
        const struct cost_row *assembly = &slow->assemblies[i];
        buffer_append_text(out, i ? ", " : "; most in ");
        buffer_append_span(out, assembly->name);
        buffer_printf(out, " (%s%s)", units_duration(assembly->cost.blocking_ns).text,
                      note_on(assembly));
    }
}

// Multicore JIT compiles on a second thread what an earlier start needed, ahead of its use. That
// helps a start which mostly waits on one thread.
static bool would_gain_from_multicore(const struct slow_start *slow)
{
    uint64_t left_ns = slow->cost.blocking_ns - slow->blocking_ns[WHY_NOT_READY_TO_RUN] -
                       slow->blocking_ns[WHY_READY_TO_RUN_OFF];
    return slow->features & FEATURE_SPARE_PROCESSOR && left_ns >= LEAST_FOR_MULTICORE_NS &&
           slow->cost.blocking_ns <= slow->end.time_ns;
}

// The reasons are in the order in which to mend them.
static void append_advice(const struct site_row *row, struct buffer *out)
{
    const struct slow_start *slow = &row->slow_start;
    const char *joint = "";
    for (enum compilation_reason reason = 0; reason < WHY_COUNT; reason++) {
        if (slow->blocking_ns[reason] < slow->cost.blocking_ns / WHY_COUNT)
            continue;
        buffer_printf(out, "%s%s went to %s. %s", joint,
                      units_duration(slow->blocking_ns[reason]).text, reason_phrase(reason),
                      reason_remedy(reason, slow->features));
        joint = " ";
    }
    if (would_gain_from_multicore(slow))
        buffer_append_text(out, " Multicore JIT moves much of what is left to a second core: set "
                                "DOTNET_MultiCoreJitProfile to a path that outlasts the process. "
                                "Time that without jitledger, which turns it off.");
}

const struct finding_wording slow_start_wording = {
    .label = "SLOW",
    .title = "start-up",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
