#include "cli/probe/probe_watch.h"

#include "base/clock.h"
#include "cli/probe/probe_forms.h"
#include "view/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_HEIGHT = 24,
    OTHER_LINES = 6
};

// A line that wrapped would throw off the count of lines to erase.
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON "\033[?7h"

bool probe_watch_open(struct probe_watch *watch, const char *recording, uint64_t set,
                      struct error *error)
{
    *watch = (struct probe_watch){.probes = {.has_only_set = true, .only_set = set}};
    if (!recording_open(&watch->recording, recording, error))
        return false;
    if (!watch->recording.process_count)
        return error_set(
            error, "the recording '%s' was emptied. Record to a folder that nothing cleans up.",
            recording);
    watch->summary = survey_begin_process(&watch->survey, watch->recording.processes);
    watch->cursor = cursor_open(watch->recording.processes->folder, CURSOR_SKIP_BODIES);
    return (watch->summary && watch->cursor) || error_out_of_memory(error);
}

static void append_erasure(const struct probe_watch *watch, struct buffer *out)
{
    if (watch->lines_drawn)
        buffer_printf(out, "\r\033[%zuA\033[J", watch->lines_drawn);
}

void probe_watch_close(struct probe_watch *watch)
{
    struct screen screen = screen_open(stdout);
    append_erasure(watch, &screen.text);
    (void)screen_close(&screen);
    (void)fflush(stdout);
    cursor_close(watch->cursor);
    survey_free(&watch->survey);
    recording_close(&watch->recording);
    probes_free(&watch->probes);
}

bool probe_watch_read(struct probe_watch *watch, struct error *error)
{
    struct reducer reducer = probes_reducer(&watch->probes);
    reducer.types = RECORDS_OF(RECORD_PROBE) | RECORDS_OF(RECORD_PROBE_SET);
    const struct pass pass = {
        .recording = &watch->recording, .reducers = &reducer, .reducer_count = 1};
    struct record record;
    struct event event = {
        .process = watch->recording.processes, .cursor = watch->cursor, .record = &record};
    while (cursor_poll(watch->cursor, &record))
        if (pass_offer(&pass, &watch->survey, watch->summary, &event) != REDUCE_MORE)
            return error_out_of_memory(error);
    return true;
}

bool probe_watch_is_placed(const struct probe_watch *watch)
{
    return watch->probes.sets && watch->probes.sets->is_described;
}

bool probe_watch_is_over(const struct probe_watch *watch)
{
    const struct probes *probes = &watch->probes;
    return probe_watch_is_placed(watch) && (probes->sets->record.phase != SET_PLACED ||
                                            !(probes_count_in_state(probes, PROBE_APPLIED) +
                                              probes_count_in_state(probes, PROBE_PENDING)));
}

bool probe_may_redraw(int descriptor)
{
    const char *terminal = getenv("TERM");
    // A background job must leave the cursor to the job in the foreground.
    pid_t foreground = tcgetpgrp(descriptor);
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           !(foreground > 0 && foreground != getpgrp());
}

void probe_watch_draw(struct probe_watch *watch, uint64_t spent_ns, uint64_t duration_ns)
{
    struct screen screen = screen_open(stdout);
    if (!probe_may_redraw(STDOUT_FILENO)) {
        watch->lines_drawn = 0;
        return;
    }
    struct winsize size = {0};
    size_t height =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : USUAL_HEIGHT;
    append_erasure(watch, &screen.text);
    buffer_append_text(&screen.text, WRAPPING_OFF);
    probes_sort(&watch->probes);
    probes_print_live(&watch->probes, height > OTHER_LINES ? height - OTHER_LINES : 1, &screen);
    buffer_printf(&screen.text, "  %" PRIu64 " s of %s; %zu with no call counted\n" WRAPPING_ON,
                  spent_ns / NS_PER_SECOND, units_duration(duration_ns).text,
                  probes_count_in_state(&watch->probes, PROBE_PENDING));
    size_t lines = 0;
    for (size_t i = 0; i < screen.text.size; i++)
        lines += screen.text.data[i] == '\n';
    if (screen_close(&screen))
        watch->lines_drawn = lines;
    (void)fflush(stdout);
}
