#include "cli/common/long_reads.h"

#include "analysis/common/progress.h"
#include "cli/common/command.h"
#include "view/units.h"

#include <stdio.h>
#include <unistd.h>

// The line is wiped with spaces, because not every terminal knows an escape sequence for that.
static void show(int percent)
{
    if (percent == PROGRESS_DONE)
        (void)fprintf(stderr, "\r%32s\r", "");
    else
        (void)fprintf(stderr, "\rReading the recording: %2d%%\r", percent);
}

void long_reads_show_progress(void)
{
    progress_watch(isatty(STDERR_FILENO) ? show : NULL);
}

void long_reads_describe_dropped(const struct survey *survey, struct buffer *out)
{
    uint64_t rows = survey->dropped_compilations;
    uint64_t processes = survey->dropped_processes;
    if (survey->detail_from_ns)
        buffer_printf(out, "Full detail begins at %s: %s older row%s dropped with %s segments.",
                      units_duration(survey->detail_from_ns).text, units_count(rows).text,
                      rows == 1 ? " was" : "s were", rows == 1 ? "its" : "their");
    if (processes)
        buffer_printf(out, "%s%s ended process%s dropped whole for the size cap, totals and all.",
                      survey->detail_from_ns ? "\n" : "", units_count(processes).text,
                      processes == 1 ? " was" : "es were");
}

void long_reads_note_dropped(const struct survey *survey)
{
    struct buffer text = {0};
    long_reads_describe_dropped(survey, &text);
    if (text.size)
        cli_warn("%s", buffer_text(&text));
    buffer_free(&text);
}
