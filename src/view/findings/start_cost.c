// The wording of a cost at the start: many different methods are compiled one after the other, and
// kept.
#include "view/findings/population.h"
#include "view/units.h"

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct population *methods = &row->stats.methods;
    population_append_made(row, out);
    buffer_printf(out, ", as a start-up cost: %s of JIT within %s",
                  units_duration(row->stats.jit_ns).text,
                  units_duration(methods->last_made_ns - methods->first_ns).text);
    population_append_variety(row, out);
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    if (row->advice && row->advice->kinds)
        buffer_append_span(out, row->advice->text);
    else
        buffer_append_text(
            out, "If this is a fixed table, compile each entry at its first use, or interpret "
                 "those that "
                 "seldom run. If it is not, record for longer: a leak will go on after the start.");
}

const struct finding_wording start_cost_wording = {
    .label = "START",
    .size = population_size,
    .evidence = append_evidence,
    .advice = append_advice,
};
