// The `probe` command: attaches to a process, places probes, follows them for a time, removes them,
// and prints the result.
#include "base/clock.h"
#include "base/text.h"
#include "cli/attachment/attachment.h"
#include "cli/attachment/endings.h"
#include "cli/common/command.h"
#include "cli/common/probe_options.h"
#include "cli/common/recording_options.h"
#include "cli/probe/probe_progress.h"
#include "cli/probe/probe_result.h"
#include "cli/probe/probe_watch.h"
#include "control/launch.h"
#include "view/units.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_DURATION_NS (30 * NS_PER_SECOND)
// The agent ends the probes itself this long after the duration, in case jitledger is suspended.
#define EXPIRY_MARGIN_NS (5 * NS_PER_SECOND)
// Placing the probes may take the whole duration, or this long if that is shorter.
#define LEAST_PLACING_NS (5 * NS_PER_SECOND)
#define PUMP_GAP_NS (100 * NS_PER_MS)
#define DRAW_GAP_NS (500 * NS_PER_MS)
// The probes are announced after this long at the latest. Copying a long recording that was joined
// could otherwise hold the announcement up.
#define LONGEST_SILENCE_NS NS_PER_SECOND

struct probing {
    struct probe_options probes;
    const char *output;
    uint64_t duration_ns;
    bool only_lists, no_strings, json;

    struct target target;
    struct output_folder folder;
    struct attachment *attachment;
    struct message_probed answer;
    uint64_t placing_ns;
    struct buffer unmatched;
    struct warnings warnings;
};

static uint64_t limit_of(const struct probing *probing)
{
    if (probing->probes.limit)
        return probing->probes.limit;
    return probing->only_lists ? LARGEST_PROBE_LIMIT : DEFAULT_PROBE_LIMIT;
}

static bool place(struct probing *probing, struct error *error)
{
    bool can_expire = probing->duration_ns < UINT64_MAX - EXPIRY_MARGIN_NS;
    const struct message_probe request = {
        .patterns = span_of(probing->probes.patterns),
        .only_lists = probing->only_lists,
        .only_counts = probing->probes.only_counts,
        .slower_than_ns = probing->probes.slower_than_ns,
        .limit = limit_of(probing),
        .tree_depth = probing->only_lists ? 0 : probing->probes.tree_depth,
        .tree_into = span_of(probing->probes.into),
        .duration_ns = can_expire ? probing->duration_ns + EXPIRY_MARGIN_NS : 0,
        .placing_ns =
            probing->duration_ns > LEAST_PLACING_NS ? probing->duration_ns : LEAST_PLACING_NS,
    };
    struct probe_progress *progress = probe_progress_start(probing->folder.path);
    uint64_t asked_ns = clock_ns(CLOCK_MONOTONIC);
    bool is_answered = attachment_probe(probing->attachment, &request, &probing->answer, error);
    probing->placing_ns = clock_ns(CLOCK_MONOTONIC) - asked_ns;
    probe_progress_stop(progress);
    if (!is_answered)
        return false;
    buffer_append_span(&probing->unmatched, probing->answer.unmatched);
    uint64_t matched = probing->answer.matched;
    if (probing->answer.set || !matched)
        return true;
    if (matched > LARGEST_PROBE_LIMIT)
        return error_set(error,
                         "%s methods match, and even --limit and --list go only to %s.\n"
                         "Narrow the patterns, for example with an assembly: 'Shop!*'.",
                         units_count(matched).text, units_count(LARGEST_PROBE_LIMIT).text);
    return error_set(error,
                     "%s methods match, more than the limit of %s, so none was probed.\n"
                     "Narrow the patterns, or allow them with --limit %u. --list shows them.",
                     units_count(matched).text, units_count(request.limit).text, (unsigned)matched);
}

static void announce(const struct probing *probing, const struct probes *probes)
{
    uint64_t count = probing->answer.matched;
    uint64_t lost =
        probes_count_in_state(probes, PROBE_REFUSED) + probes_count_in_state(probes, PROBE_FAILED);
    struct buffer line = {0};
    buffer_append_text(&line, "probing ");
    if (lost && lost < count)
        buffer_printf(&line, "%s of ", units_count(count - lost).text);
    buffer_printf(&line, "%s method%s in ", units_count(count).text, units_plural(count));
    text_append_safe(&line, span_of(probing->target.name));
    (void)fprintf(stderr, "%s (pid %d) for %s; Ctrl-C ends it\n", buffer_text(&line),
                  probing->target.pid, units_duration(probing->duration_ns).text);
    buffer_free(&line);
}

static enum attachment_state follow(struct probing *probing, struct probe_watch *watch,
                                    struct error *error)
{
    // The first probes already count while the others are placed, so the time spent placing is part
    // of the duration. A quarter is always left, for the probes that were placed last.
    uint64_t share_ns = probing->duration_ns / 4 * 3;
    uint64_t begun_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t credit_ns = probing->placing_ns < share_ns ? probing->placing_ns : share_ns;
    uint64_t next_draw_ns = 0;
    for (bool is_announced = false;;) {
        enum attachment_state state = attachment_pump(probing->attachment, error);
        if (state != ATTACHMENT_BROKEN && !probe_watch_read(watch, error))
            return ATTACHMENT_BROKEN;
        if (state != ATTACHMENT_LIVE || probe_watch_is_over(watch))
            return state;
        uint64_t spent_ns = clock_ns(CLOCK_MONOTONIC) - begun_ns + credit_ns;
        bool is_last = endings_have_come || spent_ns >= probing->duration_ns;
        if (!is_announced && (is_last || probe_watch_is_placed(watch) ||
                              spent_ns - credit_ns >= LONGEST_SILENCE_NS)) {
            announce(probing, &watch->probes);
            is_announced = true;
        }
        if (is_last)
            return state;
        if (is_announced && !probing->json && spent_ns >= next_draw_ns) {
            probe_watch_draw(watch, spent_ns, probing->duration_ns);
            next_draw_ns = spent_ns + DRAW_GAP_NS;
        }
        uint64_t left_ns = probing->duration_ns - spent_ns;
        (void)poll(NULL, 0, (int)((left_ns < PUMP_GAP_NS ? left_ns : PUMP_GAP_NS) / NS_PER_MS) + 1);
    }
}

// Returns false if an error cut the probes short.
static bool probe_to_end(struct probing *probing)
{
    struct error error;
    enum attachment_state state = ATTACHMENT_LIVE;
    if (probing->answer.set && !probing->only_lists) {
        struct probe_watch watch;
        state = probe_watch_open(&watch, probing->folder.path, probing->answer.set, &error)
                    ? follow(probing, &watch, &error)
                    : ATTACHMENT_BROKEN;
        probe_watch_close(&watch);
    }
    endings_forget();
    if (state == ATTACHMENT_BROKEN)
        warnings_add(&probing->warnings, "%s", error.message);
    if (state == ATTACHMENT_PROCESS_ENDED)
        cli_warn("process %d has ended.", probing->target.pid);
    // Finishing the attachment also removes the probes.
    struct probe_progress *progress = probe_progress_start(probing->folder.path);
    bool is_finished = attachment_finish(probing->attachment, &error);
    probe_progress_stop(progress);
    if (!is_finished && state != ATTACHMENT_BROKEN)
        warnings_add(&probing->warnings, "%s", error.message);
    return state != ATTACHMENT_BROKEN;
}

// --list keeps no recording, so it uses a temporary folder and works where the current folder is
// not writable.
static bool claim_folder(struct probing *probing, struct error *error)
{
    char scratch[PATH_MAX];
    const char *name = probing->output;
    if (probing->only_lists && !name) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(scratch, sizeof scratch, "%s/jitledger-list-%d-%llx",
                       parent && *parent ? parent : "/tmp", getpid(),
                       (unsigned long long)clock_ns(CLOCK_REALTIME));
        name = scratch;
    }
    return output_folder_claim(&probing->folder, name, OUTPUT_FOLDER_FRESH, error);
}

static int probe_target(struct probing *probing)
{
    struct error error;
    endings_catch();
    if (!claim_folder(probing, &error))
        return cli_fail("%s", error.message);
    const struct attachment_request request = {
        .recording = probing->folder.path,
        .features = (probing->only_lists ? 0U : FEATURE_HOOKS) |
                    (probing->no_strings ? FEATURE_NO_STRINGS : 0U),
        .max_bytes = DEFAULT_MAX_BYTES,
        .is_interrupted = &endings_have_come,
        .ignores_hooks = true,
    };
    probing->attachment = attachment_open(&probing->target, &request, &error);
    if (!probing->attachment || !place(probing, &error)) {
        attachment_close(probing->attachment);
        probe_recording_discard(&probing->folder);
        return cli_fail("%s", error.message);
    }
    bool is_sound = probe_to_end(probing);
    endings_release();
    int code =
        probe_result_print(&(struct probe_result){.folder = &probing->folder,
                                                  .set = probing->answer.set,
                                                  .matched = probing->answer.matched,
                                                  .unmatched = buffer_span(&probing->unmatched),
                                                  .warnings = &probing->warnings,
                                                  .only_lists = probing->only_lists,
                                                  .json = probing->json});
    attachment_close(probing->attachment);
    return is_sound ? code : EXIT_TROUBLE;
}

static const struct option_row option_table[] = {
    {"--duration", "T", TAKE_DURATION(struct probing, duration_ns),
     .help = "how long to probe (default 30s); Ctrl-C ends it sooner"},
    {"--list", TAKE_FLAG(struct probing, only_lists),
     .help = "show the matches, and probe nothing"},
    PROBE_OPTIONS(struct probing, probes),
    {"--no-strings", TAKE_FLAG(struct probing, no_strings),
     .help = "keep string arguments and literals out of the recording"},
    NEW_FOLDER_OPTION(struct probing, output),
    {"--json", TAKE_FLAG(struct probing, json), .help = "print the result as a line of JSON"},
    {0},
};

static int probe_main(struct invocation *call)
{
    struct probing probing = {.duration_ns = DEFAULT_DURATION_NS};
    if (!command_parse(call, &probing))
        return call->exit_code;
    if (call->argument_count < 2)
        return cli_fail(
            "probe needs a process and a pattern, as in: jitledger probe 4121 'Shop.*'\n"
            "'jitledger ps' lists the processes.");
    for (size_t i = 1; i < call->argument_count; i++)
        if (!probe_options_add_pattern(&probing.probes, call->arguments[i]))
            return EXIT_TROUBLE;
    if (!probe_options_check(&probing.probes))
        return EXIT_TROUBLE;

    struct error error;
    int code = target_find(&probing.target, call->arguments[0], &error)
                   ? probe_target(&probing)
                   : cli_fail("%s", error.message);
    target_close(&probing.target);
    buffer_free(&probing.unmatched);
    warnings_free(&probing.warnings);
    return code;
}

const struct command command_probe = {
    .name = "probe",
    .summary = "Count and time methods of a running process",
    .main = probe_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_PROCESS, CLI_ARGUMENT_TEXT},
    .repeats_last_argument = true,
    .usage = "TARGET PATTERN... [--duration T] [OPTIONS]",
    .description =
        "Counts and times the calls of methods in a running process, then removes the\n"
        "probes. Says of every other match why it could not be probed. TARGET is a pid\n"
        "or a name from 'jitledger ps'.\n"
        "\n"
        "PATTERN is [Assembly!]Namespace.Type.Method[(int, string)], with * and ?, in any\n"
        "letter case. It must cover the whole name. Quote it, or the shell will expand it.\n",
    .layout = LAYOUT_WIDE,
    .notes = "Exits with 1 if nothing matched, or no probe could be placed, and with 2 if the\n"
             "process died meanwhile.\n",
    .examples = "  jitledger probe 4121 'Shop.*' --duration 10s\n"
                "  jitledger probe Shop '*.Checkout' --slower-than 50ms\n"
                "  jitledger probe Shop '*.Checkout' --tree\n"
                "  jitledger probe Shop 'Shop!*Cart*' --list\n",
};
