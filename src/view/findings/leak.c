// The wording of a leak: methods or assemblies that pile up, and that survive full collections.
#include "view/findings/population.h"
#include "view/units.h"

static void append_earlier(const struct verdict *verdict, struct buffer *out)
{
    if (verdict->earlier)
        buffer_printf(out, "; and %s earlier live methods have the same %s",
                      units_count(verdict->earlier).text,
                      verdict->is_from_heap ? "shape and holder"
                                            : "name family, signature and size");
}

static void append_survivors(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    population_append_made(row, out);
    if (verdict->live == verdict->made)
        buffer_printf(out, ", none freed");
    else
        buffer_printf(out, ", %s still live", units_count(verdict->live).text);
    if (verdict->is_from_heap)
        buffer_printf(out, ", %s of them reachable at the last walk of the heap",
                      verdict->survivors == verdict->live ? "all"
                                                          : units_count(verdict->survivors).text);
    else if (!verdict->survivor_age)
        buffer_printf(out, ", in %s emitted types that can never unload",
                      units_count(row->stats.types.made).text);
    else if (verdict->survivors == verdict->live)
        buffer_append_text(out, " after");
    else
        buffer_printf(out, ", %s of them after", units_count(verdict->survivors).text);
    if (!verdict->is_from_heap && verdict->survivor_age)
        buffer_printf(out, " %s%s full collections",
                      row->collections > verdict->survivor_age ? "at least " : "",
                      units_count(verdict->survivor_age).text);
    if (verdict->subject == SUBJECT_METHODS)
        population_append_variety(row, out);
    append_earlier(verdict, out);
}

static void append_only_earlier(const struct site_row *row, struct buffer *out)
{
    uint64_t bodies = row->holder ? row->holder->bodies : 0;
    buffer_printf(
        out,
        "%s dynamic methods from before the attach are held, and have only %s bod%s between them",
        units_count(row->verdict.earlier).text, units_count(bodies).text,
        bodies == 1 ? "y" : "ies");
}

static void append_permanent(const struct site_row *row, struct buffer *out)
{
    population_append_made(row, out);
    if (row->stats.methods.made)
        buffer_printf(out, ", with %s compiled methods and %s of JIT",
                      units_count(row->stats.methods.made).text,
                      units_duration(row->stats.jit_ns).text);
    population_append_variety(row, out);
}

static const struct site_row *find_referrer(const struct site_row *row)
{
    return row->other_site_count && row->other_sites[0]->loader_key ? row->other_sites[0] : NULL;
}

static void append_contexts(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    bool is_one = verdict->survivors == 1;
    buffer_printf(out, "%s load context%s told to unload and %s still loaded; %s",
                  units_count(verdict->survivors).text, is_one ? " was" : "s were",
                  is_one ? "is" : "are", is_one ? "it" : "the first");
    if (row->straggler.context.size) {
        buffer_append_text(out, ", \"");
        buffer_append_span(out, row->straggler.context);
        buffer_append_text(out, "\",");
    }
    buffer_printf(out, " has outlived %s full collection%s",
                  units_count(verdict->survivor_age).text, units_plural(verdict->survivor_age));
    const struct site_row *referrer = find_referrer(row);
    if (referrer) {
        buffer_append_text(out, "; live code that ");
        buffer_append_span(out, referrer->origin.generator_name);
        buffer_append_text(out, " generated holds their types");
    }
}

// Mappings can run out long before memory does.
static void append_mappings(const struct site_row *row, struct buffer *out)
{
    const struct record_memory *first = &row->first_count;
    const struct record_memory *last = &row->last_count;
    if (last->modules <= first->modules || last->mappings <= first->mappings ||
        row->verdict.live * 2 < last->modules - first->modules)
        return;
    buffer_printf(out,
                  "; each takes about %.0f mappings, and the process %s the %s that "
                  "vm.max_map_count allows (%s when last counted)",
                  (double)(last->mappings - first->mappings) /
                      (double)(last->modules - first->modules),
                  last->mappings >= last->most_mappings / 20 * 19 ? "reached" : "is heading for",
                  units_count(last->most_mappings).text, units_count(last->mappings).text);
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
    enum verdict_subject subject = row->verdict.subject;
    if (row->verdict.reason == REASON_REPEATS_MORE)
        buffer_printf(out, "%s assemblies stay loaded, where A has %s",
                      units_count(row->verdict.made).text,
                      units_count(row->verdict.survivors).text);
    else if (subject == SUBJECT_PERMANENT || subject == SUBJECT_TYPES)
        append_permanent(row, out);
    else if (subject == SUBJECT_STRAGGLER)
        append_straggler(row, out);
    else if (subject == SUBJECT_CONTEXTS)
        append_contexts(row, out);
    else if (!row->verdict.made)
        append_only_earlier(row, out);
    else
        append_survivors(row, out);
    if (subject != SUBJECT_METHODS && subject != SUBJECT_TYPES)
        append_mappings(row, out);
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    enum verdict_subject subject = row->verdict.subject;
    const struct site_row *referrer = find_referrer(row);
    if (subject != SUBJECT_STRAGGLER && subject != SUBJECT_CONTEXTS) {
        population_append_remedy(row, out);
    } else if (referrer) {
        buffer_append_text(out, "An object of ");
        buffer_append_span(out, referrer->origin.generator_name);
        buffer_append_text(
            out,
            " caches code for every type that it meets. Give each context an object of its own, "
            "such as its own options, and drop that with the context.");
    } else if (row->holder) {
        buffer_append_text(out, "Release that reference before Unload().");
    } else {
        buffer_printf(out,
                      "Something outside that copy still refers to it: an event handler, a static "
                      "cache, a timer or a thread. Release it before Unload().%s",
                      row->has_walk ? "" : " --heap names the holder.");
    }
}

const struct finding_wording leak_wording = {
    .label = "LEAK",
    .size = population_size,
    .evidence = append_evidence,
    .advice = append_advice,
};
