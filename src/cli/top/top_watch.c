#include "cli/top/top_watch.h"

#include "base/clock.h"
#include "base/files.h"
#include "control/launch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define PUMP_NS (100 * NS_PER_MS)
#define TEMPORARY_BYTES (UINT64_C(32) << 20)

enum {
    SECOND_SIGNAL_MS = 20
};

static volatile sig_atomic_t end_is_asked;
static volatile sig_atomic_t pipe_is_broken;

static void ask_for_end(int signal)
{
    if (signal == SIGPIPE)
        pipe_is_broken = 1;
    end_is_asked = 1;
}

static void catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    const struct sigaction action = {.sa_handler = ask_for_end, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction before;
        // nohup ignores SIGHUP so that the command outlives its terminal, and that must stay so.
        if (endings[i] != SIGHUP || sigaction(SIGHUP, NULL, &before) != 0 ||
            before.sa_handler != SIG_IGN)
            (void)sigaction(endings[i], &action, NULL);
    }
    (void)signal(SIGXFSZ, SIG_IGN);
}

static bool claim_folder(struct watch *watch, struct error *error)
{
    const char *name = watch->request->output;
    if (!name) {
        const char *parent = getenv("TMPDIR");
        parent = parent && *parent ? parent : "/tmp";
        (void)snprintf(watch->temporary, sizeof watch->temporary, "%s/jitledger-top-XXXXXX",
                       parent);
        name = mkdtemp(watch->temporary);
        if (!name) {
            watch->temporary[0] = '\0';
            return error_set(error,
                             "a temporary folder cannot be made in '%s' (%s).\n"
                             "Set TMPDIR to a writable folder, or give one with -o.",
                             parent, strerror(errno));
        }
    }
    return output_folder_claim(&watch->folder, name, OUTPUT_FOLDER_FRESH, error);
}

// A recording that was already under way is copied in portions. They are all read before the first
// review, so that old compilations do not count in the first rates.
static bool catch_up(struct watch *watch, struct error *error)
{
    const struct follower *follower = &watch->follower;
    uint64_t now_unix_ns = clock_ns(CLOCK_REALTIME);
    uint64_t before = 0;
    do {
        before = cursor_health(follower->reader.cursor).records;
        if (!watch_pump(watch, error))
            return false;
    } while (!end_is_asked && cursor_health(follower->reader.cursor).records > before &&
             follower_reached_unix_ns(follower) < now_unix_ns);
    return true;
}

bool watch_open(struct watch *watch, const struct watch_request *request, struct error *error)
{
    *watch = (struct watch){.request = request};
    if (!target_find(&watch->target, request->target, error))
        return false;
    catch_signals();
    if (!claim_folder(watch, error))
        return false;
    const struct attachment_request asked = {
        .recording = watch->folder.path,
        .features = FEATURE_HOOKS | (request->forces_collections ? FEATURE_FORCED_GC : 0),
        .max_bytes = request->output ? DEFAULT_MAX_BYTES : TEMPORARY_BYTES,
        .is_interrupted = &end_is_asked,
    };
    watch->attachment = attachment_open(&watch->target, &asked, error);
    if (!watch->attachment) {
        (void)output_folder_discard(&watch->folder);
        return false;
    }
    if (!follower_open(&watch->follower, watch->folder.path, &request->selection, error) ||
        !catch_up(watch, error))
        return false;
    watch->start_ns = watch->next_review_ns = clock_ns(CLOCK_MONOTONIC);
    return watch_review(watch, error);
}

bool watch_finish(struct watch *watch, bool is_seen, struct error *error)
{
    const struct watch_request *request = watch->request;
    bool is_live = watch->state == ATTACHMENT_LIVE;
    bool settles = is_live && request->forces_collections && (is_seen || request->output);
    // timeout(1) signals twice, first the command and then its group. We wait for the second signal
    // and forget both, so that only a later one interrupts the steps below.
    if (end_is_asked)
        while (poll(NULL, 0, SECOND_SIGNAL_MS) < 0)
            continue;
    end_is_asked = 0;
    struct error trouble;
    bool is_settled = !settles || attachment_collect(watch->attachment, CLOSING_COLLECTIONS_SECONDS,
                                                     NULL, &trouble);
    bool is_finished = attachment_finish(watch->attachment, &trouble);
    if (is_live && !end_is_asked && !(is_settled && is_finished)) {
        watch->state =
            target_is_alive(&watch->target) ? ATTACHMENT_BROKEN : ATTACHMENT_PROCESS_ENDED;
        watch->breakage = trouble;
    }
    return follower_read(&watch->follower, error);
}

static void remove_recording(const char *path)
{
    struct recording recording;
    struct error ignored;
    (void)recording_open(&recording, path, &ignored);
    for (size_t i = 0; i < recording.process_count; i++)
        folder_remove(recording.processes[i].folder);
    recording_close(&recording);
    folder_remove(path);
}

void watch_close(struct watch *watch)
{
    follower_close(&watch->follower);
    attachment_close(watch->attachment);
    target_close(&watch->target);
    if (watch->temporary[0])
        remove_recording(watch->temporary);
    // If the reader went away, as in `top | head`, die of SIGPIPE like other commands. That had to
    // wait until the temporary recording was removed.
    if (pipe_is_broken && signal(SIGPIPE, SIG_DFL) != SIG_ERR)
        (void)raise(SIGPIPE);
}

bool watch_pump(struct watch *watch, struct error *error)
{
    if (watch->state == ATTACHMENT_LIVE)
        watch->state = attachment_pump(watch->attachment, &watch->breakage);
    return follower_read(&watch->follower, error);
}

bool watch_review(struct watch *watch, struct error *error)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t interval_ns = watch->request->interval_ns;
    // Reviews keep to a fixed schedule. If this one is late by half an interval or more, the
    // schedule starts anew, so that the next interval is not very short.
    bool is_on_schedule = now_ns - watch->next_review_ns < interval_ns / 2;
    watch->next_review_ns = (is_on_schedule ? watch->next_review_ns : now_ns) + interval_ns;
    return follower_review(&watch->follower, now_ns, error);
}

bool watch_review_is_due(const struct watch *watch)
{
    return clock_ns(CLOCK_MONOTONIC) >= watch->next_review_ns;
}

bool watch_is_over(const struct watch *watch)
{
    uint64_t duration_ns = watch->request->duration_ns;
    return end_is_asked ||
           (duration_ns && clock_ns(CLOCK_MONOTONIC) - watch->start_ns >= duration_ns);
}

int watch_sleep_ms(const struct watch *watch)
{
    // A review stays overdue while the caller wants none, as in a paused view. The difference then
    // wraps around to a large number, which gives the full PUMP_NS.
    uint64_t left_ns = watch->next_review_ns - clock_ns(CLOCK_MONOTONIC);
    return (int)((left_ns < PUMP_NS ? left_ns : PUMP_NS) / NS_PER_MS) + 1;
}

uint64_t watch_elapsed_ns(const struct watch *watch)
{
    return watch->follower.review.time_ns - watch->start_ns;
}

// The recording holds the attachment's warnings too, though perhaps with another ending. So they
// are compared by the text before the first comma.
static bool is_repeat(const struct watch *watch, const char *warning)
{
    const char *told = NULL;
    for (size_t i = 0; (told = attachment_warning(watch->attachment, i)); i++)
        if (memmem(warning, strlen(warning), told, strcspn(told, ",")))
            return true;
    return false;
}

const char *watch_warning(const struct watch *watch, size_t index)
{
    for (size_t i = 0; attachment_warning(watch->attachment, i); i++)
        if (index-- == 0)
            return attachment_warning(watch->attachment, i);
    const struct warning *const lists[] = {watch->follower.reader.survey.warnings,
                                           watch->follower.health.warnings};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct warning *warning = lists[i]; warning; warning = warning->next)
            if (!is_repeat(watch, warning->text) && index-- == 0)
                return warning->text;
    return NULL;
}
