// The wording of growth: code piles up, but too few full collections have run to tell a leak from
// churn.
#include "view/findings/population.h"
#include "view/units.h"

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    population_append_made(row, out);
    buffer_printf(out, ", %s of JIT, %s still live", units_duration(row->stats.jit_ns).text,
                  verdict->live == verdict->made ? "all" : units_count(verdict->live).text);
    if (verdict->subject == SUBJECT_METHODS)
        population_append_variety(row, out);
    buffer_printf(out, "; %s to tell a leak from churn",
                  row->collections ? "too few full collections have run since"
                                   : "no full collection has run");
}

static void append_advice(UNUSED const struct site_row *row, struct buffer *out)
{
    buffer_append_text(out, "Record for at least 3 s with --gc, which forces full collections, to "
                            "learn which it is. A large heap takes longer: 40 times its pause.");
}

const struct finding_wording growth_wording = {
    .label = "GROWTH",
    .size = population_size,
    .evidence = append_evidence,
    .advice = append_advice,
};
