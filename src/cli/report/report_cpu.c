#include "cli/report/report_cpu.h"

#include "base/text.h"
#include "cli/common/table.h"
#include "view/cpu.h"
#include "view/findings/finding.h"
#include "view/units.h"

#include <stdlib.h>

enum {
    SITES_SHOWN = 8,
    METHODS_SHOWN = 8
};

static uint64_t cost_of_site(const struct site_row *row)
{
    return row->stats.jit_ns + row->stats.emit_ns + row->cpu.self_ns;
}

static int costliest_first(const void *left, const void *right)
{
    uint64_t a = cost_of_site(*(const struct site_row *const *)left),
             b = cost_of_site(*(const struct site_row *const *)right);
    return (a < b) - (a > b);
}

static void print_row(struct screen *screen, struct span name, const struct source_frame *place,
                      const char *const figures[TABLE_FIGURES])
{
    struct buffer line = {0}, note = {0};
    source_frame_append_line(place, &line);
    buffer_append_text(&note, line.size ? " " : "");
    text_append_safe(&note, buffer_span(&line));
    buffer_append_text(&note, place->is_inferred ? " (inferred)" : "");
    table_row(screen, name, note.size ? buffer_text(&note) : NULL, figures);
    buffer_free(&line);
    buffer_free(&note);
}

static void print_sites(const struct site_row *const *rows, size_t count, struct screen *screen)
{
    table_heading(screen, "Cost of generated code",
                  (const char *[]){"compiling", "running", "+callees", "advice"});
    for (size_t i = 0; i < count; i++) {
        const struct site_row *row = rows[i];
        print_row(screen, finding_title(row, AUDIENCE_OWNER), &row->origin.site,
                  (const char *[]){units_duration(row->stats.jit_ns + row->stats.emit_ns).text,
                                   units_duration(row->cpu.self_ns).text,
                                   units_duration(row->cpu.total_ns).text,
                                   cpu_advice_words[row->cpu.advice]});
    }
    for (size_t i = 0; i < count; i++) {
        const char *sentence = cpu_advice_sentence(rows[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            sentence = cpu_advice_sentence(rows[earlier]) == sentence ? NULL : sentence;
        if (sentence)
            buffer_printf(&screen->text, "  %s: %s\n", cpu_advice_words[rows[i]->cpu.advice],
                          sentence);
    }
}

static void print_methods(const struct cpu_profile *profile, struct screen *screen)
{
    size_t order[METHODS_SHOWN];
    size_t count = cpu_profile_busiest(profile, order, COUNT_OF(order));
    char title[96];
    (void)snprintf(title, sizeof title, "CPU time (%s, in %s sample%s)",
                   units_duration(profile->total_ns).text, units_count(profile->samples).text,
                   units_plural(profile->samples));
    table_heading(screen, title, (const char *[]){NULL, "running", "share", NULL});
    for (size_t i = 0; i < count; i++) {
        const struct cpu_code *code = cpu_profile_code(profile, order[i]);
        char share[16];
        (void)snprintf(share, sizeof share, "%.1f%%",
                       100.0 * (double)code->self_ns / (double)profile->total_ns);
        print_row(screen, code->frame.method, &code->frame,
                  (const char *[]){NULL, units_duration(code->self_ns).text, share, NULL});
    }
}

void report_print_cpu(const struct report *report, struct screen *screen)
{
    const struct findings *findings = &report->data.findings;
    if (!report->data.cpu.sampled.size)
        return;
    struct buffer rows = {0};
    for (size_t i = 0; i < findings_row_count(findings); i++) {
        const struct site_row *row = findings_row(findings, i);
        if (row->cpu.is_known && (cost_of_site(row) || row->cpu.total_ns))
            buffer_append(&rows, (const void *)&row, sizeof(void *));
    }
    size_t count = rows.size / sizeof(void *);
    if (count) {
        qsort(rows.data, count, sizeof(void *), costliest_first);
        print_sites((const struct site_row *const *)rows.data,
                    report->shows_all || count < SITES_SHOWN ? count : SITES_SHOWN, screen);
    }
    screen->text.failed |= rows.failed;
    buffer_free(&rows);
    print_methods(&report->data.cpu, screen);
}
