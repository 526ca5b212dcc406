#include "cli/report/report_wording.h"
#include "view/units.h"

#include <inttypes.h>

enum {
    NOTABLE_BYTES = 1000
};

struct finding_size report_finding_size(const struct site_row *row)
{
    const struct creator_stats *stats = &row->stats;
    if (row->kind == FINDING_FAILED)
        return (struct finding_size){stats->failed, 0, "compilations"};
    if (row->kind == FINDING_SLOW_START)
        return (struct finding_size){stats->compilations, stats->compilations, "compilations"};
    if (row->kind == FINDING_PINNED || row->verdict.subject == SUBJECT_METHODS)
        return (struct finding_size){stats->methods.made, population_live(&stats->methods),
                                     "methods"};
    return (struct finding_size){row->verdict.made, row->verdict.live, "assemblies"};
}

static void append_made(const struct site_row *row, struct buffer *out)
{
    const struct creator_stats *stats = &row->stats;
    uint64_t made = row->verdict.made;
    uint64_t parts = stats->bodies.count; // a regex is compiled into up to three methods
    if (row->verdict.subject != SUBJECT_METHODS) {
        buffer_printf(out, "%s collectible assemblies loaded", units_count(made).text);
    } else if (stats->pattern[0] && !stats->has_other_patterns && parts && parts <= 3) {
        buffer_printf(out, "the regex %s compiled %s times (%s methods)", stats->pattern,
                      units_count(made / parts).text, units_count(made).text);
    } else if (stats->pattern[0]) {
        buffer_printf(out, "%s methods compiled for regexes such as %s", units_count(made).text,
                      stats->pattern);
    } else if (row->origin.generator == GENERATOR_EXPRESSION) {
        buffer_printf(out, "%s expression trees compiled", units_count(made).text);
    } else {
        buffer_printf(out, "%s methods compiled", units_count(made).text);
        if (row->origin.generator_name.size) {
            buffer_append_text(out, " for ");
            buffer_append_span(out, row->origin.generator_name);
        }
    }
}

static void append_variety(const struct creator_stats *stats, struct buffer *out)
{
    uint64_t count = stats->hashed_methods;
    uint64_t bodies = sketch_distinct(&stats->bodies, count);
    uint64_t shapes = sketch_distinct(&stats->shapes, count);
    if (!count || (stats->pattern[0] && !stats->has_other_patterns))
        return;
    if (bodies == 1)
        buffer_append_text(out, "; all have one body");
    else if (bodies * 2 > count && shapes == 1)
        buffer_append_text(out, "; they differ only in constants");
    else if (bodies * 2 > count && shapes * 2 <= count)
        buffer_printf(out, "; but for constants they have %s%s shapes",
                      stats->shapes.is_estimate ? "about " : "", units_count(shapes).text);
    else
        buffer_printf(out, "; they have %s%s different bodies",
                      stats->bodies.is_estimate ? "about " : "", units_count(bodies).text);
}

static void append_leak(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    append_made(row, out);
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
        append_variety(&row->stats, out);
}

static void append_permanent(const struct site_row *row, struct buffer *out)
{
    buffer_printf(out, "%s assemblies that can never unload", units_count(row->verdict.made).text);
    if (row->stats.methods.made)
        buffer_printf(out, ", with %s compiled methods and %s of JIT",
                      units_count(row->stats.methods.made).text,
                      units_duration(row->stats.jit_ns).text);
    append_variety(&row->stats, out);
}

static void append_straggler(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    const struct oddity *oddity = &row->oddity;
    buffer_printf(out, "%s collectible assemblies loaded and %s unloaded, but %s stayed",
                  units_count(verdict->made).text, units_count(verdict->made - verdict->live).text,
                  units_count(verdict->survivors).text);
    if (oddity->context.size) {
        buffer_printf(out, ",%s in the load context \"",
                      verdict->survivors > 1 ? " the oldest" : "");
        buffer_append_span(out, oddity->context);
        buffer_append_u8(out, '"');
    }
    for (size_t i = 0; i < oddity->method_count && i < COUNT_OF(oddity->methods); i++) {
        buffer_append_text(out, i ? ", " : "; only that copy compiled ");
        buffer_append_span(out, oddity->methods[i]);
    }
    if (oddity->method_count > COUNT_OF(oddity->methods))
        buffer_printf(out, " and %zu more", oddity->method_count - COUNT_OF(oddity->methods));
}

static void append_churn(const struct site_row *row, struct buffer *out)
{
    const struct creator_stats *stats = &row->stats;
    const struct verdict *verdict = &row->verdict;
    append_made(row, out);
    buffer_printf(out, ", %s of JIT, %s freed", units_duration(stats->jit_ns).text,
                  verdict->live ? units_count(verdict->made - verdict->live).text : "all");
    if (verdict->subject != SUBJECT_METHODS)
        return;
    append_variety(stats, out);
    if (site_row_can_show(row, stats->largest.id) && site_row_can_show(row, stats->slowest.id) &&
        (stats->largest.amount >= NOTABLE_BYTES || (stats->bodies.count > 1 && !stats->pattern[0])))
        buffer_printf(out, "; the largest is id %" PRIu64 " (%s), the slowest id %" PRIu64 " (%s)",
                      recording_id(&row->process, stats->largest.id),
                      units_bytes(stats->largest.amount).text,
                      recording_id(&row->process, stats->slowest.id),
                      units_duration(stats->slowest.amount).text);
    if (stats->simultaneous)
        buffer_printf(out, "; %s compiled while another thread compiled the same body",
                      units_count(stats->simultaneous).text);
}

static void append_growth(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    append_made(row, out);
    buffer_printf(out, ", %s of JIT, %s still live", units_duration(row->stats.jit_ns).text,
                  verdict->live == verdict->made ? "all" : units_count(verdict->live).text);
    if (verdict->subject == SUBJECT_METHODS)
        append_variety(&row->stats, out);
    buffer_printf(out, "; %s to tell a leak from churn",
                  row->collections ? "too few full collections have run since"
                                   : "no full collection has run");
}

static void append_verdict(const struct site_row *row, struct buffer *out)
{
    if (row->verdict.kind == FINDING_CHURN)
        append_churn(row, out);
    else if (row->verdict.kind == FINDING_GROWTH)
        append_growth(row, out);
    else if (row->verdict.subject == SUBJECT_PERMANENT)
        append_permanent(row, out);
    else if (row->verdict.subject == SUBJECT_STRAGGLER)
        append_straggler(row, out);
    else
        append_leak(row, out);
}

static void append_failed(const struct site_row *row, struct buffer *out)
{
    uint64_t failed = row->stats.failed;
    if (!row->stats.first_failed) {
        buffer_printf(out, "%s compilation%s failed, among the rows that were dropped",
                      units_count(failed).text, units_plural(failed));
        return;
    }
    if (failed > 1)
        buffer_printf(out, "%s compilations failed. First, ", units_count(failed).text);
    buffer_append_span(out, row->failed_name.size ? row->failed_name : span_of("a method"));
    buffer_append_text(out, row->diagnosis.found ? " was rejected" : " did not compile");
    if (row->diagnosis.found)
        buffer_printf(out, " (%s)", row->diagnosis.rule);
    if (row->diagnosis.message[0])
        buffer_printf(out, ": %s", row->diagnosis.message);
    if (out->size && out->data[out->size - 1] == '.')
        buffer_truncate(out, out->size - 1);
}

static void append_pinned(const struct site_row *row, struct buffer *out)
{
    const struct pinning *pinning = &row->pinning;
    buffer_printf(out,
                  "%s long-lived methods with %s of code pin %s pages (%s), in which %s other "
                  "methods were freed",
                  units_count(pinning->survivors).text, units_bytes(pinning->live_bytes).text,
                  units_count(pinning->pages).text,
                  units_bytes(pinning->pages * CODE_PAGE_BYTES).text,
                  units_count(pinning->freed).text);
}

static void append_slow_start(const struct site_row *row, struct buffer *out)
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

void report_evidence(const struct site_row *row, struct buffer *out)
{
    const char *joint = "";
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        if (!(row->kinds & KIND_BIT(kind)))
            continue;
        buffer_append_text(out, joint);
        joint = ". Also, ";
        if (kind == FINDING_FAILED)
            append_failed(row, out);
        else if (kind == FINDING_PINNED)
            append_pinned(row, out);
        else if (kind == FINDING_SLOW_START)
            append_slow_start(row, out);
        else
            append_verdict(row, out);
    }
    if (row->stats.by_first_use * 2 > row->stats.compilations)
        buffer_append_text(out, ". The site is where they were first used; their creator was not "
                                "recorded");
}
