// The wording of a cost at the start: many different methods are compiled one after the other, or
// many types are emitted, and kept.
#include "view/findings/population.h"
#include "view/units.h"

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct population *made = verdict_population(&row->verdict, &row->stats);
    bool are_types = row->verdict.subject == SUBJECT_TYPES;
    population_append_made(row, out);
    buffer_printf(
        out, ", as a start-up cost: %s of %s within %s",
        units_duration(are_types ? row->stats.emit_ns + row->other_emit_ns : row->stats.jit_ns)
            .text,
        are_types ? "emitting" : "JIT", units_duration(made->last_made_ns - made->first_ns).text);
    if (!are_types)
        population_append_variety(row, out);
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    if (row->advice && row->advice->kinds)
        buffer_append_span(out, row->advice->text);
    else if (row->verdict.subject == SUBJECT_TYPES)
        buffer_append_text(out, "Each new type costs more, the more its module holds. Spread the "
                                "types over several assemblies, emit each at its first use, or "
                                "emit fewer. If they are made for each call, record for longer: a "
                                "leak will go on after the start.");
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
