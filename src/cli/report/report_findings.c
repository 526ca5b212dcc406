#include "cli/report/report_findings.h"

#include "cli/common/options.h"
#include "cli/common/table.h"
#include "cli/common/text_width.h"
#include "view/findings/finding.h"
#include "view/findings/holding.h"
#include "view/units.h"

#include <inttypes.h>

#define NOTABLE_EMIT_NS (100 * NS_PER_MS)

enum {
    FINDINGS_SHOWN = 6,
    INDENT = FINDING_LABEL_WIDTH + 1,
    WIDEST_METHOD = 60
};

static void print_words(struct screen *screen, const struct finding *finding,
                        void (*word)(const struct finding *, struct buffer *))
{
    struct buffer raw = {0};
    word(finding, &raw);
    screen_paragraph(screen, buffer_span(&raw), INDENT);
    screen->text.failed |= raw.failed;
    buffer_free(&raw);
}

// Appends what `describe` says of the frame, escaped, or nothing.
static void append_safely(void (*describe)(const struct source_frame *, struct buffer *),
                          const struct source_frame *frame, const char *before, struct buffer *out)
{
    struct buffer raw = {0};
    describe(frame, &raw);
    if (raw.size)
        buffer_append_text(out, before);
    text_append_safe(out, buffer_span(&raw));
    out->failed |= raw.failed;
    buffer_free(&raw);
}

static void append_place(const struct source_frame *frame, struct buffer *out)
{
    append_safely(source_frame_append_line, frame, "   ", out);
    append_safely(source_frame_append_doubt, frame, "", out);
}

static void print_caller(const struct source_frame *caller, struct screen *screen)
{
    text_append_spaces(&screen->text, INDENT);
    buffer_append_text(&screen->text, "called from ");
    screen_style(screen, STYLE_STRONG);
    screen_name(screen, caller->method, WIDEST_METHOD);
    screen_style(screen, STYLE_PLAIN);
    append_place(caller, &screen->text);
    buffer_append_u8(&screen->text, '\n');
}

static void append_short_chain(const struct finding *finding, struct buffer *out)
{
    holding_append_chain(&finding->row, false, out);
}

static void append_whole_chain(const struct finding *finding, struct buffer *out)
{
    holding_append_chain(&finding->row, true, out);
}

static void print_finding(const struct report *report, const struct site_row *row,
                          struct screen *screen)
{
    struct buffer *text = &screen->text;
    buffer_append_u8(text, '\n');
    screen_style(screen, site_row_is(row, FINDING_IS_GRAVE) ? STYLE_ALARM : STYLE_STRONG);
    buffer_printf(text, "%-*s", INDENT, finding_label(row->kind));
    screen_style(screen, STYLE_PLAIN);
    screen_style(screen, STYLE_STRONG);
    screen_name(screen, finding_title(row, AUDIENCE_OWNER), WIDEST_METHOD);
    screen_style(screen, STYLE_PLAIN);
    append_place(&row->origin.site, text);
    if (report->data.survey.process_count > 1)
        buffer_printf(text, "   pid %" PRIu64, row->process.pid);
    size_t size_before = text->size;
    buffer_append_text(text, "   ");
    holding_append_size(row, text);
    if (text->size == size_before + strlen("   "))
        buffer_truncate(text, size_before);
    buffer_append_u8(text, '\n');
    if (row->has_caller)
        print_caller(&row->caller, screen);
    const struct finding finding = finding_of(row, AUDIENCE_OWNER);
    if (holding_is_known(row))
        print_words(screen, &finding, screen->cuts_names ? append_short_chain : append_whole_chain);
    print_words(screen, &finding, finding_append_evidence);
    print_words(screen, &finding, finding_append_advice);
    uint64_t example = site_row_example(row);
    if (!example || site_row_is(row, FINDING_OF_PROCESS))
        return;
    text_append_spaces(text, INDENT);
    screen_style(screen, STYLE_FAINT);
    report_append_command(report, "show", text);
    buffer_printf(text, " %" PRIu64, example);
    struct selection mine = report->selection;
    mine.pid = mine.since_ns = mine.until_ns = 0;
    mine.process_count = 0;
    options_append_selection(text, &mine);
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(text, '\n');
}

size_t report_print_findings(const struct report *report, struct screen *screen)
{
    const struct findings *findings = &report->data.findings;
    size_t shown = 0;
    size_t hidden = 0;
    unsigned kinds_shown = 0;
    size_t position = 0;
    for (const struct site_row *row = NULL; (row = findings_next(findings, &position));) {
        // Past the limit, the first finding of each kind is still shown, since --fail-on may fail
        // because of it.
        if (!report->shows_all && shown >= FINDINGS_SHOWN && !(row->kinds & ~kinds_shown)) {
            hidden++;
            continue;
        }
        print_finding(report, row, screen);
        kinds_shown |= row->kinds;
        shown++;
    }
    if (hidden)
        buffer_printf(&screen->text, "\n%s more finding%s; report --all shows them.\n",
                      units_count(hidden).text, units_plural(hidden));
    if (!shown && report->data.survey.processes)
        buffer_append_text(&screen->text, "\nNo findings.\n");
    return shown;
}

static void print_site(const struct site_row *row, struct screen *screen)
{
    const struct creator_stats *stats = &row->stats;
    struct buffer note = {0};
    append_safely(source_frame_append_line, &row->origin.site, " ", &note);
    // A long file name must leave room for the method, and for the types.
    bool has_types = stats->emit_ns >= NOTABLE_EMIT_NS;
    if (screen->cuts_names && (has_types || text_width(buffer_span(&note)) > 30))
        buffer_clear(&note);
    buffer_append_text(&note, row->origin.site.is_inferred ? " (inferred)" : "");
    if (has_types)
        buffer_printf(&note, " (%s type%s in %s)", units_count(creator_stats_types(stats)).text,
                      units_plural(creator_stats_types(stats)),
                      units_duration(stats->emit_ns).text);
    table_row(screen, finding_title(row, AUDIENCE_OWNER), note.size ? buffer_text(&note) : NULL,
              (const char *[]){units_count(stats->compilations).text,
                               units_duration(stats->jit_ns).text,
                               units_bytes(stats->code_bytes).text,
                               units_bytes(creator_stats_live_bytes(stats)).text});
    screen->text.failed |= note.failed;
    buffer_free(&note);
}

void report_print_sites(const struct report *report, size_t most, struct screen *screen)
{
    const struct findings *findings = &report->data.findings;
    size_t count = 0;
    for (size_t i = 0; i < findings_row_count(findings); i++)
        count += !site_row_is(findings_row(findings, i), FINDING_OF_PROCESS);
    if (!count)
        return;
    static const char title[] = "Sites that generate code";
    char heading[80];
    (void)snprintf(heading, sizeof heading, "%s (%zu of %s)", title, most, units_count(count).text);
    table_heading(screen, count > most ? heading : title,
                  (const char *[]){"compiled", "JIT", "code", "live"});
    for (size_t i = 0, shown = 0; i < findings_row_count(findings) && shown < most; i++) {
        const struct site_row *row = findings_row(findings, i);
        if (!site_row_is(row, FINDING_OF_PROCESS)) {
            print_site(row, screen);
            shown++;
        }
    }
}
