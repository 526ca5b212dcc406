#include "cli/report/report_start.h"

#include "analysis/common/words.h"
#include "cli/common/table.h"
#include "view/phases.h"
#include "view/remedies.h"
#include "view/units.h"

#include <inttypes.h>

#define NOTABLE_BLOCKING_NS (500 * NS_PER_MS)

enum {
    PROCESSES_SHOWN = 3,
    ASSEMBLIES_SHOWN = 3,
    DETAIL_INDENT = 4,
    LEAST_SHARE =
        20 // a reason with less than one part in so many of the blocking time gets one row
};

static uint64_t sum_blocking(const struct reasons *reasons)
{
    uint64_t blocking_ns = 0;
    for (size_t i = 0; i < WHY_COUNT; i++)
        blocking_ns += reasons->sums[i].cost.blocking_ns;
    return blocking_ns;
}

// A service may start quickly and then keep its first requests waiting.
bool report_has_reasons(const struct report *report)
{
    unsigned kinds = report->data.findings.rows.kinds;
    return report->shows_all || kinds & KIND_BIT(FINDING_SLOW_START) ||
           report->data.survey.features & (FEATURE_REASONS | FEATURE_NO_READY_TO_RUN) ||
           (!kinds && sum_blocking(&report->data.reasons) >= NOTABLE_BLOCKING_NS);
}

void report_print_phases(const struct report *report, struct screen *screen)
{
    struct buffer words = {0};
    const struct process_phases *each = NULL;
    for (size_t i = 0, shown = 0; (report->shows_all || shown < PROCESSES_SHOWN) &&
                                  (each = phases_at(&report->data.phases, i));
         i++) {
        buffer_clear(&words);
        if (report->data.survey.process_count > 1)
            buffer_printf(&words, "Process %" PRIu64 ": ", each->pid);
        size_t empty = words.size;
        if (each->start.ending == START_ENDS_READY || report_has_reasons(report))
            phases_append_start(each, &words);
        if (words.size > empty && each->warm_up.busy_until_ns)
            buffer_append_u8(&words, ' ');
        phases_append_warm_up(each, &words);
        screen->text.failed |= words.failed;
        if (words.size == empty)
            continue;
        buffer_append_text(&screen->text, shown++ ? "" : "\n");
        screen_paragraph(screen, buffer_span(&words), 0);
    }
    buffer_free(&words);
}

static void print_detail(const struct report *report, enum compilation_reason reason,
                         struct screen *screen)
{
    const struct cost_table *assemblies = &report->data.reasons.sums[reason].assemblies;
    struct buffer words = {0};
    size_t count = cost_table_count(assemblies);
    for (size_t i = 0; i < count && (i < ASSEMBLIES_SHOWN || report->shows_all); i++) {
        const struct cost_row *row = cost_table_at(assemblies, i);
        buffer_append_text(&words, i ? ", " : "In ");
        buffer_append_span(&words, row->name.size ? row->name : span_of("(unknown)"));
        buffer_printf(&words, " (%s)", units_duration(row->cost.blocking_ns).text);
    }
    if (count > ASSEMBLIES_SHOWN && !report->shows_all)
        buffer_printf(&words, " and %zu more", count - ASSEMBLIES_SHOWN);
    buffer_printf(&words, ". %s", reason_remedy(reason, report->data.survey.features));
    screen_paragraph(screen, buffer_span(&words), DETAIL_INDENT);
    screen->text.failed |= words.failed;
    buffer_free(&words);
}

void report_print_reasons(const struct report *report, struct screen *screen)
{
    const struct reason_sum *sums = report->data.reasons.sums;
    enum compilation_reason order[WHY_COUNT];
    size_t count = reasons_rank(&report->data.reasons, order);
    uint64_t blocking_ns = sum_blocking(&report->data.reasons);
    if (count)
        table_heading(screen, "Why ordinary methods were compiled",
                      (const char *[]){"compiled", "JIT", "blocking", "can save"});
    for (size_t i = 0; i < count; i++) {
        const struct reason_sum *sum = &sums[order[i]];
        struct figure blocking = units_duration(sum->cost.blocking_ns);
        table_row(screen, span_of(reason_words[order[i]]), NULL,
                  (const char *[]){units_count(sum->cost.compilations).text,
                                   units_duration(sum->cost.jit_ns).text, blocking.text,
                                   reason_is_curable(order[i]) ? blocking.text : "-"});
        if (report->shows_all || sum->cost.blocking_ns > blocking_ns / LEAST_SHARE)
            print_detail(report, order[i], screen);
    }
}
