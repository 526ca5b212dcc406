// The wording of methods that the JIT compiled although their IL is ill-typed.
#include "view/findings/wording.h"
#include "view/units.h"

static struct finding_size size_of(const struct site_row *row)
{
    return (struct finding_size){row->ill_typed.count, row->ill_typed.count, "compilations"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct ill_typed *methods = &row->ill_typed;
    if (methods->count > 1)
        buffer_printf(out, "%s methods are ill-typed. ", units_count(methods->count).text);
    buffer_append_span(out, methods->name.size ? methods->name : span_of("A method"));
    buffer_printf(out, " %s a rule (%s): %s",
                  methods->is_unfinished ? "was still being compiled, and breaks"
                                         : "compiled, but breaks",
                  methods->diagnosis->rule, methods->diagnosis->message);
    if (row->has_ended_abruptly)
        buffer_append_text(out, ". The process ended without shutting down, and this may be why");
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    buffer_append_text(
        out, row->origin.generator == GENERATOR_EMIT
                 ? "Mend the code that emits this IL."
                 : "Update the library that wrote this IL, or send its authors the listing.");
    buffer_append_text(
        out, strcmp(row->ill_typed.diagnosis->rule, "no-access") == 0
                 ? " Reaching that instruction throws."
                 : " Running it can give a wrong result, corrupt the heap or crash the process.");
}

const struct finding_wording ill_typed_wording = {
    .label = "BAD IL",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
