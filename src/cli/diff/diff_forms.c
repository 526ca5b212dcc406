#include "cli/diff/diff_forms.h"

const char *const measure_titles[MEASURE_COUNT] = {
    [MEASURE_COMPILATIONS] = "compilations",
    [MEASURE_DYNAMIC] = "dynamic methods",
    [MEASURE_CODE_BYTES] = "code",
    [MEASURE_JIT_TIME] = "JIT time",
    [MEASURE_ASSEMBLIES] = "assemblies left",
    [MEASURE_MEMORY] = "peak memory",
};

struct figure diff_amount(enum measure measure, uint64_t amount)
{
    if (measure == MEASURE_JIT_TIME)
        return units_duration(amount);
    return measure == MEASURE_CODE_BYTES || measure == MEASURE_MEMORY ? units_bytes(amount)
                                                                      : units_count(amount);
}

struct figure diff_delta(enum measure measure, uint64_t a, uint64_t b)
{
    if (a == b)
        return (struct figure){"0"};
    if (measure == MEASURE_JIT_TIME && a && b && diff_is_noise(a, b))
        return (struct figure){"noise"};
    struct figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%c%.30s", b > a ? '+' : '-',
                   diff_amount(measure, b > a ? b - a : a - b).text);
    return figure;
}

struct figure diff_share(enum measure measure, uint64_t a, uint64_t b)
{
    struct figure figure = {{0}};
    if (!a || a == b || (measure == MEASURE_JIT_TIME && diff_is_noise(a, b)))
        return figure;
    double percent = ((double)b - (double)a) * 100 / (double)a;
    (void)snprintf(figure.text, sizeof figure.text, "%+.*f%%", percent > -10 && percent < 10,
                   percent);
    return figure;
}

// A row with as many compilations as before has changed only if its code size moved by over 2%. The
// size of the same code varies a little with the addresses that it refers to. JIT time is ignored,
// since it varies with the machine's load.
bool diff_row_has_changed(const struct diff_row *row)
{
    uint64_t a = row->a.code_bytes;
    uint64_t b = row->b.code_bytes;
    return row->change != CHANGE_SAME || (a > b ? a - b : b - a) > a / 50;
}

size_t diff_count_changed(const struct buffer *rows)
{
    size_t count = 0;
    size_t changed = 0;
    const struct diff_row *row = diff_rows(rows, &count);
    for (size_t i = 0; i < count; i++)
        changed += diff_row_has_changed(&row[i]);
    return changed;
}

const char *diff_verdict_label(const struct diff *diff)
{
    static const char *const labels[] = {
        [DIFF_UNJUDGED] = "NOT JUDGED",
        [DIFF_PASS] = "PASS",
        [DIFF_FAIL] = "FAIL",
        [DIFF_INCOMPLETE] = "INCOMPLETE",
    };
    return labels[diff->verdict];
}

static void append_failures(const struct diff *diff, struct buffer *out)
{
    const struct diff_rules *rules = &diff->rules;
    const char *separator = "";
    for (size_t kind = 0; kind < FINDING_KINDS; kind++) {
        size_t count = diff->new_findings[kind];
        if (!count || !(rules->finding_kinds & KIND_BIT(kind)))
            continue;
        buffer_printf(out, "%s%zu new %s finding%s", separator, count, finding_words[kind],
                      units_plural(count));
        separator = "; ";
    }
    if (rules->fails_on_new_site && diff->new_sites) {
        buffer_printf(out, "%s%zu new site%s", separator, diff->new_sites,
                      units_plural(diff->new_sites));
        separator = "; ";
    }
    for (size_t i = 0; i < rules->budget_count; i++) {
        const struct budget *budget = &rules->budgets[i];
        if (!diff_exceeds(diff, budget))
            continue;
        enum measure measure = budget->measure;
        buffer_printf(
            out, "%s%s=%s is exceeded by %s", separator, measure_words[measure], budget->text,
            diff_amount(measure, diff->b.totals[measure] - diff_allowed(diff, budget)).text);
        separator = "; ";
    }
    buffer_append_u8(out, '.');
}

void diff_append_reasons(const struct diff *diff, struct buffer *out)
{
    if (diff->verdict == DIFF_FAIL)
        append_failures(diff, out);
    else if (diff->verdict == DIFF_UNJUDGED)
        buffer_append_text(out, "No --budget or --fail-on was given.");
    else if (diff->verdict == DIFF_INCOMPLETE)
        buffer_append_text(out, diff->doubt);
    else if (diff->doubt)
        buffer_append_text(out, "Every check holds for what was recorded, but some is missing.");
    else
        buffer_append_text(out, "Every check holds.");
}

void diff_append_site(const struct origin *origin, struct buffer *out)
{
    const struct source_frame *site = &origin->site;
    buffer_append_span(out, site->method.size ? site->method : span_of("(unknown creator)"));
    if (site->line) {
        buffer_append_u8(out, ' ');
        source_frame_append_line(site, out);
    }
    source_frame_append_doubt(site, out);
    if (origin->generator_name.size) {
        buffer_append_text(out, " (");
        buffer_append_span(out, origin->generator_name);
        buffer_append_u8(out, ')');
    }
}

void diff_append_row_name(const struct diff_row *row, struct buffer *out)
{
    if (row->site)
        diff_append_site(&row->site->origin, out);
    else
        buffer_append_span(out, row->name.size ? row->name : span_of("(no assembly)"));
}

static void append_gaps(const struct diff_side *side, struct buffer *out)
{
    for (const struct warning *each = side->survey.warnings; each; each = each->next) {
        buffer_printf(out, "In '%s': %s", side->path, each->text);
        buffer_append_u8(out, 0);
    }
}

void diff_append_warnings(const struct diff *diff, struct buffer *out)
{
    append_gaps(&diff->a, out);
    append_gaps(&diff->b, out);
    const struct survey *a = &diff->a.survey;
    const struct survey *b = &diff->b.survey;
    struct span first = a->processes->runtime;
    struct span second = b->processes->runtime;
    if (first.size && second.size && !span_equals(first, second)) {
        buffer_printf(out, "A ran on .NET %s and B on %s, which may account for some changes.",
                      (const char *)first.data, (const char *)second.data);
        buffer_append_u8(out, 0);
    }
    if ((a->features ^ b->features) & (FEATURE_HOOKS | FEATURE_FORCED_GC | FEATURE_ATTACHED)) {
        buffer_append_text(out, "A and B differ in --gc, --no-hooks or attaching, which changes "
                                "sites and findings. Record both alike.");
        buffer_append_u8(out, 0);
    }
}
