// The wording of a slow start: compiling ordinary methods blocked the program's first minute.
#include "view/findings/wording.h"
#include "view/units.h"

static struct finding_size size_of(const struct site_row *row)
{
    return (struct finding_size){row->stats.compilations, row->stats.compilations, "compilations"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct slow_start *slow = &row->slow_start;
    buffer_printf(out, "%s compilations of ordinary methods blocked the program for %s",
                  units_count(slow->cost.compilations).text,
                  units_duration(slow->cost.blocking_ns).text);
    if (slow->cost.jit_ns > slow->cost.blocking_ns)
        buffer_printf(out, ", beside %s in the background",
                      units_duration(slow->cost.jit_ns - slow->cost.blocking_ns).text);
    for (size_t i = 0; i < slow->assembly_count; i++) {
        const struct cost_row *assembly = &slow->assemblies[i];
        buffer_append_text(out, i ? ", " : "; most in ");
        buffer_append_span(out, assembly->name.size ? assembly->name : span_of("(unknown)"));
        buffer_printf(out, " (%s%s)", units_duration(assembly->cost.blocking_ns).text,
                      assembly->marks & ASSEMBLY_PRECOMPILABLE ? ", no ReadyToRun code" : "");
    }
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    const struct slow_start *slow = &row->slow_start;
    if (slow->precompilable_ns * 4 >= slow->cost.blocking_ns)
        buffer_printf(out,
                      "Publish with -p:PublishReadyToRun=true: %s of that is in assemblies without "
                      "ReadyToRun code.",
                      units_duration(slow->precompilable_ns).text);
    else
        buffer_append_text(out, "Most of it is in assemblies that have ReadyToRun code, which "
                                "leaves out many generic instantiations. Publish self-contained "
                                "with -p:PublishReadyToRunComposite=true, or warm up early.");
}

const struct finding_wording slow_start_wording = {
    .label = "SLOW",
    .title = "start-up",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
