#include "cli/probe/probe_progress.h"

#include "base/clock.h"
#include "cli/probe/probe_watch.h"
#include "view/units.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LOOK_GAP_MS = 10,
    // The thread waits this long before it reads the recording, since most requests end sooner.
    QUIET_MS = 250
};

// The least time between lines when they cannot be redrawn, as in a log file.
#define LINE_GAP_NS NS_PER_SECOND
#define ERASE_LINE "\r\033[K"

struct probe_progress {
    pthread_t thread;
    atomic_bool is_stopping;
    struct recording recording;
    uint64_t next_line_ns;
    bool is_drawn;
};

static void show(struct probe_progress *progress, const struct record_probe_set *record)
{
    bool redraws = probe_may_redraw(STDERR_FILENO);
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!redraws && now < progress->next_line_ns)
        return;
    progress->next_line_ns = now + LINE_GAP_NS;
    progress->is_drawn = redraws;
    (void)fprintf(stderr, "%s%s probes: %s of %s%s", redraws ? ERASE_LINE : "",
                  record->is_removing ? "removing" : "placing", units_count(record->done).text,
                  units_count(record->total).text, redraws ? "" : "\n");
}

// The agent works for one client at a time, so whichever set is under way is what we wait for.
static void *follow(void *argument)
{
    struct probe_progress *progress = argument;
    for (int waited = 0; waited < QUIET_MS && !progress->is_stopping; waited += LOOK_GAP_MS)
        (void)poll(NULL, 0, LOOK_GAP_MS);
    struct cursor *cursor = cursor_open(progress->recording.processes->folder, CURSOR_SKIP_BODIES);
    while (cursor && !progress->is_stopping) {
        struct record_probe_set latest = {0};
        for (struct record record; !progress->is_stopping && cursor_poll(cursor, &record);)
            if (record.type == RECORD_PROBE_SET)
                latest = record.probe_set;
        if (latest.done < latest.total && !progress->is_stopping)
            show(progress, &latest);
        (void)poll(NULL, 0, LOOK_GAP_MS);
    }
    cursor_close(cursor);
    return NULL;
}

struct probe_progress *probe_progress_start(const char *recording)
{
    struct error ignored;
    struct probe_progress *progress = calloc(1, sizeof *progress);
    if (!progress)
        return NULL;
    if (recording_open(&progress->recording, recording, &ignored) &&
        progress->recording.process_count &&
        pthread_create(&progress->thread, NULL, follow, progress) == 0)
        return progress;
    recording_close(&progress->recording);
    free(progress);
    return NULL;
}

void probe_progress_stop(struct probe_progress *progress)
{
    if (!progress)
        return;
    progress->is_stopping = true;
    (void)pthread_join(progress->thread, NULL);
    if (progress->is_drawn)
        (void)fputs(ERASE_LINE, stderr);
    recording_close(&progress->recording);
    free(progress);
}
