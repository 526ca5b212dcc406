// The text form of a diff.
#include "base/text.h"
#include "cli/common/table.h"
#include "cli/diff/diff_forms.h"
#include "view/findings/finding.h"

enum {
    ROWS_SHOWN = 20
};

// Appends the text escaped, and empties it.
static void move_safely(struct buffer *raw, struct screen *screen)
{
    text_append_safe(&screen->text, buffer_span(raw));
    screen->text.failed |= raw->failed;
    buffer_clear(raw);
}

static void print_rest(size_t count, struct screen *screen)
{
    if (count > ROWS_SHOWN)
        buffer_printf(&screen->text, "  and %zu more; --json lists all\n", count - ROWS_SHOWN);
}

static void print_findings(const struct diff *diff, struct screen *screen)
{
    size_t count = 0;
    const struct diff_finding *findings = diff_findings(diff, &count);
    struct buffer raw = {0};
    for (size_t i = 0; i < count && i < ROWS_SHOWN; i++) {
        const struct diff_finding *finding = &findings[i];
        screen_style(screen, finding->is_new ? STYLE_ALARM : STYLE_STRONG);
        buffer_printf(&screen->text, "\n%s %s", finding->is_new ? "New" : "Resolved",
                      finding_words[finding->kind]);
        screen_style(screen, STYLE_PLAIN);
        buffer_append_text(&raw, ": ");
        diff_append_site(&finding->row->origin, &raw);
        move_safely(&raw, screen);
        if (finding->is_new) {
            const struct finding visible = finding_of(finding->row, AUDIENCE_OWNER);
            buffer_append_text(&screen->text, "\n  ");
            finding_append_evidence(&visible, &raw);
            move_safely(&raw, screen);
            buffer_append_text(&screen->text, "\n  ");
            finding_append_advice(&visible, &raw);
            move_safely(&raw, screen);
        }
        buffer_append_u8(&screen->text, '\n');
    }
    print_rest(count, screen);
    buffer_free(&raw);
}

static void print_totals(const struct diff *diff, struct screen *screen)
{
    table_heading(screen, "Totals", (const char *[]){"A", "B", "change", NULL});
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        uint64_t a = diff->a.totals[measure];
        uint64_t b = diff->b.totals[measure];
        const struct figure cells[] = {diff_amount(measure, a), diff_amount(measure, b),
                                       diff_delta(measure, a, b), diff_share(measure, a, b)};
        table_row(screen, span_of(measure_titles[measure]), NULL,
                  (const char *[]){cells[0].text, cells[1].text, cells[2].text,
                                   cells[3].text[0] ? cells[3].text : NULL});
    }
    const struct figure cells[] = {units_count(diff->a.left_out.compilations),
                                   units_count(diff->b.left_out.compilations)};
    table_row(screen, span_of("not counted"), "(later tiers, and others that vary)",
              (const char *[]){cells[0].text, cells[1].text, NULL, NULL});
}

static void print_budgets(const struct diff *diff, struct screen *screen)
{
    if (diff->rules.budget_count)
        table_heading(screen, "Budgets", (const char *[]){"allowed", "B", NULL, NULL});
    for (size_t i = 0; i < diff->rules.budget_count; i++) {
        const struct budget *budget = &diff->rules.budgets[i];
        enum measure measure = budget->measure;
        char name[48];
        (void)snprintf(name, sizeof name, "%s=%s", measure_words[measure], budget->text);
        const struct figure cells[] = {diff_amount(measure, diff_allowed(diff, budget)),
                                       diff_amount(measure, diff->b.totals[measure])};
        table_row(screen, span_of(name), NULL,
                  (const char *[]){cells[0].text, cells[1].text,
                                   diff_exceeds(diff, budget) ? "OVER" : "ok", NULL});
    }
}

static void print_rows(const char *title, const struct buffer *list, struct screen *screen)
{
    size_t changed = diff_count_changed(list);
    if (!changed) {
        buffer_printf(&screen->text, "\n%s: no change\n", title);
        return;
    }
    table_heading(screen, title, (const char *[]){"compiled", "change", "code", "JIT"});
    size_t count = 0;
    const struct diff_row *row = diff_rows(list, &count);
    struct buffer name = {0};
    for (size_t shown = 0; shown < changed && shown < ROWS_SHOWN; row++) {
        if (!diff_row_has_changed(row))
            continue;
        shown++;
        diff_append_row_name(row, &name);
        const struct figure cells[] = {
            units_count(row->b.compilations),
            diff_delta(MEASURE_COMPILATIONS, row->a.compilations, row->b.compilations),
            diff_delta(MEASURE_CODE_BYTES, row->a.code_bytes, row->b.code_bytes),
            diff_delta(MEASURE_JIT_TIME, row->a.jit_ns, row->b.jit_ns),
        };
        table_row(screen, buffer_span(&name),
                  row->change < CHANGE_CHANGED ? change_words[row->change] : NULL,
                  (const char *[]){cells[0].text, cells[1].text, cells[2].text, cells[3].text});
        screen->text.failed |= name.failed;
        buffer_clear(&name);
    }
    print_rest(changed, screen);
    buffer_free(&name);
}

static void print_side(const char *letter, const struct diff_side *side, struct screen *screen)
{
    size_t count = side->survey.process_count;
    buffer_printf(&screen->text, "%s: ", letter);
    text_append_safe(&screen->text, span_of(side->path));
    buffer_printf(&screen->text, ", %zu process%s\n", count, count == 1 ? "" : "es");
}

void diff_as_text(const struct diff *diff, struct screen *screen)
{
    screen_style(screen, diff->verdict >= DIFF_FAIL ? STYLE_ALARM : STYLE_STRONG);
    buffer_append_text(&screen->text, diff_verdict_label(diff));
    screen_style(screen, STYLE_PLAIN);
    buffer_append_text(&screen->text, "  ");
    diff_append_reasons(diff, &screen->text);
    buffer_append_u8(&screen->text, '\n');
    print_side("A", &diff->a, screen);
    print_side("B", &diff->b, screen);
    print_findings(diff, screen);
    print_totals(diff, screen);
    print_budgets(diff, screen);
    print_rows("Sites", &diff->sites, screen);
    print_rows("Assemblies", &diff->assemblies, screen);
}
