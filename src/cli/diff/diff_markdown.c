// The Markdown form of a diff, short enough for a comment on a pull request.
#include "cli/common/text_width.h"
#include "cli/diff/diff_forms.h"
#include "view/findings/finding.h"

enum {
    ROWS_SHOWN = 10,
    WARNINGS_SHOWN = 5,
    WIDEST_NAME = 120,
    WIDEST_SENTENCE = 300,
    MOST_BYTES_A_COLUMN = 4 // characters without width would get past a limit on columns
};

// In a code span no markup, link or mention acts. Only a backtick could end the span, and only a
// pipe its table cell, so those are spelled like control characters. Empties `raw`.
static void move_as_code(struct buffer *raw, size_t width, struct buffer *out)
{
    struct buffer plain = {0};
    struct buffer safe = {0};
    for (size_t i = 0; i < raw->size && i < width * MOST_BYTES_A_COLUMN; i++) {
        if (raw->data[i] == '`' || raw->data[i] == '|')
            buffer_printf(&plain, "\\x%02x", raw->data[i]);
        else
            buffer_append_u8(&plain, raw->data[i]);
    }
    text_append_safe(&safe, buffer_span(&plain));
    buffer_append_u8(out, '`');
    text_append_shortened(out, safe.size ? buffer_span(&safe) : span_of(" "), width);
    buffer_append_u8(out, '`');
    out->failed |= raw->failed || plain.failed || safe.failed;
    buffer_free(&plain);
    buffer_free(&safe);
    buffer_free(raw);
    *raw = (struct buffer){0};
}

static void append_rest(size_t count, size_t shown, struct buffer *out)
{
    if (count > shown)
        buffer_printf(out, "\nAnd %zu more.\n", count - shown);
}

static void append_warnings(const struct diff *diff, struct buffer *out)
{
    struct buffer warnings = {0};
    diff_append_warnings(diff, &warnings);
    size_t count = 0;
    for (struct span rest = buffer_span(&warnings); rest.size; count++) {
        struct span warning = span_take_until(&rest, 0);
        if (count >= WARNINGS_SHOWN)
            continue;
        struct buffer raw = {0};
        buffer_append_span(&raw, warning);
        buffer_append_text(out, "\n> **Warning:** ");
        move_as_code(&raw, WIDEST_SENTENCE, out);
        buffer_append_u8(out, '\n');
    }
    append_rest(count, WARNINGS_SHOWN, out);
    out->failed |= warnings.failed;
    buffer_free(&warnings);
}

static void append_findings(const struct diff *diff, enum audience audience, struct buffer *out)
{
    size_t count = 0;
    const struct diff_finding *findings = diff_findings(diff, &count);
    struct buffer raw = {0};
    for (size_t i = 0; i < count && i < ROWS_SHOWN; i++) {
        const struct diff_finding *finding = &findings[i];
        buffer_printf(out, "%s- **%s %s** at ", i ? "" : "\n", finding->is_new ? "New" : "Resolved",
                      finding_words[finding->kind]);
        diff_append_site(&finding->row->origin, &raw);
        move_as_code(&raw, WIDEST_NAME, out);
        if (finding->is_new) {
            buffer_append_text(out, ": ");
            const struct finding visible = finding_of(finding->row, audience);
            finding_append_evidence(&visible, &raw);
            move_as_code(&raw, WIDEST_SENTENCE, out);
        }
        buffer_append_u8(out, '\n');
    }
    append_rest(count, ROWS_SHOWN, out);
}

static void append_budgets(const struct diff *diff, enum measure measure, struct buffer *out)
{
    const char *separator = "";
    for (size_t i = 0; i < diff->rules.budget_count; i++) {
        const struct budget *budget = &diff->rules.budgets[i];
        if (budget->measure != measure)
            continue;
        buffer_printf(out, "%s%s %s", separator, budget->text,
                      diff_exceeds(diff, budget) ? "**over**" : "ok");
        separator = ", ";
    }
}

static void append_totals(const struct diff *diff, struct buffer *out)
{
    buffer_append_text(out,
                       "\n| Total | Before | After | Change | Budget |\n|---|--:|--:|--:|---|\n");
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        uint64_t a = diff->a.totals[measure];
        uint64_t b = diff->b.totals[measure];
        struct figure share = diff_share(measure, a, b);
        buffer_printf(out, "| %s | %s | %s | %s", measure_titles[measure],
                      diff_amount(measure, a).text, diff_amount(measure, b).text,
                      diff_delta(measure, a, b).text);
        if (share.text[0])
            buffer_printf(out, " (%s)", share.text);
        buffer_append_text(out, " | ");
        append_budgets(diff, measure, out);
        buffer_append_text(out, " |\n");
    }
}

static void append_rows(const char *title, const struct buffer *list, struct buffer *out)
{
    size_t changed = diff_count_changed(list);
    if (!changed)
        return;
    buffer_printf(out, "\n| %s | Compiled | Change | Code | JIT time |\n|---|--:|--:|--:|--:|\n",
                  title);
    size_t count = 0;
    const struct diff_row *row = diff_rows(list, &count);
    struct buffer raw = {0};
    for (size_t shown = 0; shown < changed && shown < ROWS_SHOWN; row++) {
        if (!diff_row_has_changed(row))
            continue;
        shown++;
        buffer_append_text(out, "| ");
        if (row->change < CHANGE_CHANGED)
            buffer_printf(out, "**%s** ", change_words[row->change]);
        diff_append_row_name(row, &raw);
        move_as_code(&raw, WIDEST_NAME, out);
        buffer_printf(
            out, " | %s | %s | %s | %s |\n", units_count(row->b.compilations).text,
            diff_delta(MEASURE_COMPILATIONS, row->a.compilations, row->b.compilations).text,
            diff_delta(MEASURE_CODE_BYTES, row->a.code_bytes, row->b.code_bytes).text,
            diff_delta(MEASURE_JIT_TIME, row->a.jit_ns, row->b.jit_ns).text);
    }
    append_rest(changed, ROWS_SHOWN, out);
}

void diff_as_markdown(const struct diff *diff, enum audience audience, struct buffer *out)
{
    buffer_printf(out, "### jitledger: %s\n\n", diff_verdict_label(diff));
    diff_append_reasons(diff, out);
    buffer_append_u8(out, '\n');
    append_warnings(diff, out);
    append_findings(diff, audience, out);
    append_totals(diff, out);
    append_rows("Site", &diff->sites, out);
    append_rows("Assembly", &diff->assemblies, out);
}
