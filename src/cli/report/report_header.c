#include "cli/report/report_header.h"

#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "cli/common/text_width.h"
#include "view/units.h"

#include <inttypes.h>

enum {
    PROCESSES_SHOWN = 3,
    WIDEST_PROGRAM = 24,
    WIDEST_RUNTIME = 24
};

static struct span program_name(const struct process_summary *process)
{
    if (process->entry.size)
        return process->entry;
    if (!process->command.size)
        return span_of("unknown program");
    const char *path = (const char *)process->command.data;
    const char *slash = strrchr(path, '/');
    return span_of(slash ? slash + 1 : path);
}

// The name is padded to `least_width`, so that a list lines up.
static void describe(struct screen *screen, const struct process_summary *process,
                     size_t least_width)
{
    struct span name = program_name(process);
    size_t width = text_width(name);
    screen_style(screen, STYLE_STRONG);
    screen_name(screen, name, WIDEST_PROGRAM);
    screen_style(screen, STYLE_PLAIN);
    text_append_spaces(&screen->text, width < least_width ? least_width - width : 0);
    buffer_printf(&screen->text, "   pid %" PRIu64, process->pid);
    if (process->runtime.size) {
        buffer_append_text(&screen->text, "   .NET ");
        screen_name(screen, process->runtime, WIDEST_RUNTIME);
    }
    buffer_printf(&screen->text, "   %s", units_duration(process->end_ns - process->start_ns).text);
}

static const char *ending(const struct process_summary *process)
{
    return process->orderly_exit || process->detached ? "" : "   (no shutdown seen)";
}

static void describe_attach(struct screen *screen, const struct report *report)
{
    uint64_t earlier = report->data.totals.earlier;
    buffer_append_text(&screen->text, "Attached");
    if (earlier)
        buffer_printf(&screen->text,
                      ". Totals include %s earlier method%s, of unknown JIT time and creator",
                      units_count(earlier).text, units_plural(earlier));
    buffer_append_text(&screen->text, ".\n");
}

static void describe_pauses(struct screen *screen, const struct collections *collections)
{
    buffer_printf(&screen->text,
                  "%s forced collection%s paused the program for %s, which JIT time leaves out.\n",
                  units_count(collections->forced).text, units_plural(collections->forced),
                  units_duration(collections->forced_pause_ns).text);
}

static bool is_among_busiest(const struct survey *survey, const struct process_summary *process)
{
    size_t busier = 0;
    bool earlier = true;
    for (const struct process_summary *other = survey->processes; other && busier < PROCESSES_SHOWN;
         other = other->next) {
        earlier = earlier && other != process;
        busier += other->compilations > process->compilations ||
                  (earlier && other->compilations == process->compilations);
    }
    return busier < PROCESSES_SHOWN;
}

static void list_processes(struct screen *screen, const struct survey *survey)
{
    buffer_printf(&screen->text, "%s processes over %s%s\n",
                  units_count(survey->process_count).text,
                  units_duration(survey->end_ns - survey->processes->start_ns).text,
                  survey->process_count > PROCESSES_SHOWN ? "; those that compiled most:" : "");
    for (const struct process_summary *each = survey->processes; each; each = each->next) {
        if (!is_among_busiest(survey, each))
            continue;
        buffer_append_text(&screen->text, "  ");
        describe(screen, each, WIDEST_PROGRAM);
        buffer_printf(&screen->text, "   %s compiled%s\n", units_count(each->compilations).text,
                      ending(each));
    }
}

void report_header(const struct report *report, struct screen *screen)
{
    const struct survey *survey = &report->data.survey;
    if (survey->process_count > 1) {
        list_processes(screen, survey);
    } else if (survey->processes) {
        describe(screen, survey->processes, 0);
        buffer_printf(&screen->text, "%s\n", ending(survey->processes));
    } else {
        buffer_append_text(&screen->text, "No process could be read.\n");
    }
    if (survey->features & FEATURE_ATTACHED)
        describe_attach(screen, report);
    if (report->data.collections.forced)
        describe_pauses(screen, &report->data.collections);
    if (survey->detail_from_ns || survey->dropped_processes) {
        long_reads_describe_dropped(survey, &screen->text);
        buffer_append_u8(&screen->text, '\n');
    }
    if (survey->detail_from_ns && !report->selection.since_ns && !report->selection.until_ns)
        buffer_append_text(&screen->text, "Findings, sites and totals cover the whole run; the "
                                          "rest only that detail.\n");
    if (report->selection.since_ns || report->selection.until_ns) {
        buffer_append_text(&screen->text, "Only what these select:");
        options_append_selection(&screen->text, &report->selection);
        buffer_append_u8(&screen->text, '\n');
    }
}
