// The wording of a leak: methods or assemblies that pile up, and that survive full collections.
#include "view/findings/population.h"
#include "view/units.h"

static void append_survivors(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    population_append_made(row, out);
    if (verdict->live == verdict->made)
        buffer_printf(out, ", none freed");
    else
        buffer_printf(out, ", %s still live", units_count(verdict->live).text);
    if (verdict->survivors == verdict->live)
        buffer_append_text(out, " after");
    else
        buffer_printf(out, ", %s of them after", units_count(verdict->survivors).text);
    buffer_printf(out, " %s%s full collections",
                  row->collections > verdict->survivor_age ? "at least " : "",
                  units_count(verdict->survivor_age).text);
    if (verdict->subject == SUBJECT_METHODS)
        population_append_variety(row, out);
}

static void append_permanent(const struct site_row *row, struct buffer *out)
{
    buffer_printf(out, "%s assemblies that can never unload", units_count(row->verdict.made).text);
    if (row->stats.methods.made)
        buffer_printf(out, ", with %s compiled methods and %s of JIT",
                      units_count(row->stats.methods.made).text,
                      units_duration(row->stats.jit_ns).text);
    population_append_variety(row, out);
}

static void append_straggler(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    const struct copy_marks *marks = &row->straggler;
    buffer_printf(out, "%s collectible assemblies loaded and %s unloaded, but %s stayed",
                  units_count(verdict->made).text, units_count(verdict->made - verdict->live).text,
                  units_count(verdict->survivors).text);
    if (marks->context.size) {
        buffer_printf(out, ",%s in the load context \"",
                      verdict->survivors > 1 ? " the oldest" : "");
        buffer_append_span(out, marks->context);
        buffer_append_u8(out, '"');
    }
    for (size_t i = 0; i < marks->method_count && i < COUNT_OF(marks->methods); i++) {
        buffer_append_text(out, i ? ", " : "; only that copy compiled ");
        buffer_append_span(out, marks->methods[i]);
    }
    if (marks->method_count > COUNT_OF(marks->methods))
        buffer_printf(out, " and %zu more", marks->method_count - COUNT_OF(marks->methods));
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    if (row->verdict.subject == SUBJECT_PERMANENT)
        append_permanent(row, out);
    else if (row->verdict.subject == SUBJECT_STRAGGLER)
        append_straggler(row, out);
    else
        append_survivors(row, out);
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    if (row->verdict.subject == SUBJECT_STRAGGLER)
        buffer_append_text(out, "Something outside that copy still refers to it: an event handler, "
                                "a static cache, a timer or a thread. Release it before Unload().");
    else
        population_append_remedy(row, out);
}

const struct finding_wording leak_wording = {
    .label = "LEAK",
    .size = population_size,
    .evidence = append_evidence,
    .advice = append_advice,
};
