#include "cli/report/report_text.h"

#include "analysis/common/words.h"
#include "cli/common/options.h"
#include "cli/common/table.h"
#include "cli/probe/probe_forms.h"
#include "cli/report/report_cpu.h"
#include "cli/report/report_findings.h"
#include "cli/report/report_header.h"
#include "cli/report/report_memory.h"
#include "cli/report/report_start.h"
#include "view/units.h"

enum {
    PROBES_SHOWN = 40,
    ROWS_SHOWN = 5,
    FEWER_ROWS_SHOWN = 3,
    LATE_SITES_SHOWN = 10
};

static void kind_row(struct screen *screen, const char *name, struct cost cost, uint64_t live_bytes)
{
    table_row(screen, span_of(name), NULL,
              (const char *[]){units_count(cost.compilations).text,
                               units_duration(cost.jit_ns).text, units_bytes(cost.code_bytes).text,
                               units_bytes(live_bytes).text});
}

static void cost_heading(struct screen *screen, const char *title)
{
    table_heading(screen, title, (const char *[]){"compiled", "JIT", "code", "blocking"});
}

static void cost_row(struct screen *screen, struct span name, const char *note, struct cost cost)
{
    table_row(screen, name, note,
              (const char *[]){units_count(cost.compilations).text,
                               units_duration(cost.jit_ns).text, units_bytes(cost.code_bytes).text,
                               units_duration(cost.blocking_ns).text});
}

static void print_exceptions(struct screen *screen, const struct report_data *data)
{
    const struct {
        uint64_t count;
        const char *what;
        enum style style;
    } exceptions[] = {
        {data->totals.statuses[STATUS_FAILED], "failed", STYLE_ALARM},
        {data->totals.statuses[STATUS_UNFINISHED], "unfinished", STYLE_PLAIN},
        {data->totals.discarded, "discarded by the runtime", STYLE_PLAIN},
        {data->survey.lost_compilations, "lost and not counted", STYLE_ALARM},
    };
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        if (!exceptions[i].count)
            continue;
        buffer_append_text(&screen->text, any ? ", " : "  ");
        screen_style(screen, exceptions[i].style);
        buffer_printf(&screen->text, "%s %s", units_count(exceptions[i].count).text,
                      exceptions[i].what);
        screen_style(screen, STYLE_PLAIN);
        any = true;
    }
    if (any)
        buffer_append_text(&screen->text, ".\n");
}

static void print_totals(struct screen *screen, const struct report_data *data)
{
    static const char *const names[KIND_COUNT] = {
        [KIND_METHOD] = "ordinary methods",
        [KIND_DYNAMIC] = "dynamic methods",
        [KIND_STUB] = "IL stubs",
    };
    const struct totals *totals = &data->totals;
    struct cost sum = totals_sum(totals);
    table_heading(screen, "Totals", (const char *[]){"compiled", "JIT", "code", "live"});
    for (enum compilation_kind kind = 0; kind < KIND_COUNT; kind++)
        kind_row(screen, names[kind], totals->kinds[kind], totals_live_bytes(totals, kind));
    kind_row(screen, "all", sum, totals_all_live_bytes(totals));
    if (sum.jit_ns > sum.blocking_ns)
        buffer_printf(&screen->text, "  JIT time: %s blocking the program, %s in the background.\n",
                      units_duration(sum.blocking_ns).text,
                      units_duration(sum.jit_ns - sum.blocking_ns).text);
    else if (sum.jit_ns)
        buffer_append_text(&screen->text,
                           "  All JIT time blocked the program; none was in the background.\n");
    print_exceptions(screen, data);
}

static const char *note_on(const struct cost_row *row)
{
    if (row->marks & ASSEMBLY_CODE_UNUSED)
        return "(ReadyToRun code not used)";
    return row->marks & ASSEMBLY_PRECOMPILABLE ? "(no ReadyToRun code)" : NULL;
}

static void print_costs(struct screen *screen, const char *title, const struct cost_table *costs,
                        size_t most)
{
    size_t count = cost_table_count(costs);
    if (!count)
        return;
    char heading[80];
    (void)snprintf(heading, sizeof heading, "%s (%zu of %s)", title, most, units_count(count).text);
    cost_heading(screen, count > most ? heading : title);
    for (size_t i = 0; i < count && i < most; i++) {
        const struct cost_row *row = cost_table_at(costs, i);
        cost_row(screen, row->name.size ? row->name : span_of("(unknown)"), note_on(row),
                 row->cost);
    }
}

static void print_methods(struct screen *screen, const struct costliest *costliest, size_t most)
{
    if (costliest->count)
        table_heading(screen, "Slowest compilations", (const char *[]){NULL, "JIT", "code", NULL});
    for (size_t i = 0; i < costliest->count && i < most; i++) {
        const struct costly_method *method = &costliest->methods[i];
        struct figure code = units_bytes(method->code_bytes);
        table_row(screen, buffer_span(&method->name), NULL,
                  (const char *[]){NULL, units_duration(method->jit_ns).text,
                                   method->has_code ? code.text : "-", NULL});
    }
}

static void print_tiers(struct screen *screen, const struct tiers *tiers)
{
    static const enum compilation_tier order[TIER_COUNT] = {
        TIER_0, TIER_0_INSTRUMENTED, TIER_1_OSR,    TIER_1_INSTRUMENTED,
        TIER_1, TIER_FULL_OPTS,      TIER_MIN_OPTS, TIER_UNKNOWN,
    };
    cost_heading(screen, "Tiers");
    for (size_t i = 0; i < TIER_COUNT; i++)
        if (tiers->costs[order[i]].compilations)
            cost_row(screen, span_of(tier_words[order[i]]), NULL, tiers->costs[order[i]]);
}

static void print_timeline(struct screen *screen, const struct timeline *timeline)
{
    uint64_t peak_ns = 0;
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->buckets[i].jit_ns > peak_ns)
            peak_ns = timeline->buckets[i].jit_ns;
    if (!peak_ns)
        return;

    uint64_t bucket_ns = timeline_bucket_ns(timeline);
    buffer_append_u8(&screen->text, '\n');
    screen_style(screen, STYLE_STRONG);
    buffer_append_text(&screen->text, "Timeline");
    screen_style(screen, STYLE_PLAIN);
    buffer_printf(&screen->text,
                  " from %s to %s; a column is %s, and the tallest has %s of JIT\n  ",
                  units_duration(timeline->start_ns).text,
                  units_duration(timeline->start_ns + timeline->count * bucket_ns).text,
                  units_duration(bucket_ns).text, units_duration(peak_ns).text);
    for (size_t i = 0; i < timeline->count; i++) {
        const struct cost *bucket = &timeline->buckets[i];
        buffer_append_text(&screen->text,
                           bucket->compilations ? report_bar(bucket->jit_ns, peak_ns) : "·");
    }
    buffer_append_u8(&screen->text, '\n');
}

static void print_activity(struct screen *screen, const struct report_data *data)
{
    const struct modules *modules = &data->modules;
    const uint64_t *collections = data->collections.by_generation;
    if (!data->survey.processes)
        return;
    buffer_printf(&screen->text,
                  "  %s module%s loaded, %s unloaded. Collections: %s gen0, %s gen1, %s gen2.\n",
                  units_count(modules->loads).text, units_plural(modules->loads),
                  units_count(modules->unloads).text, units_count(collections[0]).text,
                  units_count(collections[1]).text, units_count(collections[2]).text);
}

static const char *telling_options(const struct totals *totals)
{
    if (totals->statuses[STATUS_FAILED] > totals->dropped_failures)
        return "--status failed --stacks";
    if (totals->kinds[KIND_DYNAMIC].jit_ns > totals->kinds[KIND_METHOD].jit_ns)
        return "--kind dynamic --sort time --limit 5 --stacks";
    return "--sort time --limit 20";
}

static void print_next_command(struct screen *screen, const struct report *report)
{
    struct buffer *text = &screen->text;
    buffer_append_text(text, "\nNext: ");
    screen_style(screen, STYLE_STRONG);
    report_append_command(report, "methods", text);
    options_append_selection(text, &report->selection);
    buffer_printf(text, " %s", telling_options(&report->data.totals));
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(text, '\n');
}

void report_as_text(const struct report *report, struct screen *screen)
{
    const struct report_data *data = &report->data;
    report_header(report, screen);
    size_t findings = report_print_findings(report, screen);
    report_print_phases(report, screen);
    probes_print(&data->probes, PROBES_SHOWN, screen);
    report_print_cpu(report, screen);
    print_totals(screen, data);
    if (!totals_sum(&data->totals).compilations)
        return;

    // To keep the report near one screen, the lists get fewer rows when there is more to show, and
    // most are left out when there are findings. With --since they stay, because what was compiled
    // after the warm-up is then what the user asked for.
    bool has_tiers = data->survey.features & FEATURE_TIERS;
    bool is_late = report->selection.since_ns;
    bool is_brief = findings && !is_late;
    bool is_crowded =
        findings_row_count(&data->findings) || has_tiers || data->survey.process_count > 1;
    size_t rows = is_crowded ? FEWER_ROWS_SHOWN : ROWS_SHOWN;
    size_t sites = is_late ? LATE_SITES_SHOWN : FEWER_ROWS_SHOWN;
    report_print_sites(report, report->shows_all ? SIZE_MAX : sites, screen);
    if (report_has_reasons(report))
        report_print_reasons(report, screen);
    if (!is_brief || (data->findings.rows.kinds & KIND_BIT(FINDING_SLOW_START))) {
        print_costs(screen, "Assemblies", &data->assemblies, rows);
        print_methods(screen, &data->costliest, rows);
    }
    if (!is_brief)
        print_costs(screen, "Families of generated methods", &data->families,
                    is_late ? ROWS_SHOWN : rows);
    if (has_tiers)
        print_tiers(screen, &data->tiers);
    report_print_memory(report, screen);
    if (!is_brief)
        print_timeline(screen, &data->timeline);
    print_activity(screen, data);
    print_next_command(screen, report);
}
