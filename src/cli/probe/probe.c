#include "base/clock.h"
#include "base/text.h"
#include "cli/attachment/attachment.h"
#include "cli/attachment/endings.h"
#include "cli/common/options.h"
#include "cli/common/probe_options.h"
#include "cli/probe/probe_progress.h"
#include "cli/probe/probe_result.h"
#include "cli/probe/probe_watch.h"
#include "control/launch.h"
#include "view/units.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OPTION_DURATION = OPTION_FIRST_OWN,
    OPTION_LIST,
    OPTION_NO_STRINGS,
};

#define DEFAULT_DURATION_NS (30 * NS_PER_SECOND)
// The agent ends the probes itself this much later, in case we have been stopped.
#define EXPIRY_MARGIN_NS (5 * NS_PER_SECOND)
#define PUMP_GAP_NS (100 * NS_PER_MS)
#define DRAW_GAP_NS (500 * NS_PER_MS)
// Copying a long recording that was joined must not hold up the announcement.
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
        .duration_ns = can_expire ? probing->duration_ns + EXPIRY_MARGIN_NS : 0,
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
    // The first probes count while the others are placed, but the last must have their time too.
    uint64_t half_ns = probing->duration_ns / 2;
    uint64_t begun_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t credit_ns = probing->placing_ns < half_ns ? probing->placing_ns : half_ns;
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

// False if the probes were cut short by trouble.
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
    // This removes the probes too.
    struct probe_progress *progress = probe_progress_start(probing->folder.path);
    bool is_finished = attachment_finish(probing->attachment, &error);
    probe_progress_stop(progress);
    if (!is_finished && state != ATTACHMENT_BROKEN)
        warnings_add(&probing->warnings, "%s", error.message);
    return state != ATTACHMENT_BROKEN;
}

// A list leaves nothing behind, so it needs no right to write to the current folder.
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

static bool take_option(int option, struct probing *probing)
{
    if (is_probe_option(option))
        return probe_options_take(&probing->probes, option, optarg);
    if (option == OPTION_DURATION)
        return options_duration("--duration", optarg, &probing->duration_ns);
    if (option == 'o')
        probing->output = optarg;
    probing->only_lists |= option == OPTION_LIST;
    probing->no_strings |= option == OPTION_NO_STRINGS;
    probing->json |= option == OPTION_JSON;
    return true;
}

static int probe_main(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"duration", required_argument, NULL, OPTION_DURATION},
        PROBE_OPTIONS,
        {"list", no_argument, NULL, OPTION_LIST},
        {"no-strings", no_argument, NULL, OPTION_NO_STRINGS},
        {"json", no_argument, NULL, OPTION_JSON},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct probing probing = {.duration_ns = DEFAULT_DURATION_NS};
    for (int option = 0; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
        if (option == 'h')
            return command_help(&command_probe);
        if (option == '?' || option == ':')
            return command_bad_option(&command_probe, option, argv);
        if (!take_option(option, &probing))
            return EXIT_TROUBLE;
    }
    if (argc - optind < 2)
        return cli_fail(
            "probe needs a process and a pattern, as in: jitledger probe 4121 'Shop.*'\n"
            "'jitledger ps' lists the processes.");
    for (int i = optind + 1; i < argc; i++)
        if (!probe_options_take(&probing.probes, OPTION_PROBE, argv[i]))
            return EXIT_TROUBLE;
    if (!probe_options_check(&probing.probes))
        return EXIT_TROUBLE;

    struct error error;
    int code = target_find(&probing.target, argv[optind], &error) ? probe_target(&probing)
                                                                  : cli_fail("%s", error.message);
    target_close(&probing.target);
    buffer_free(&probing.unmatched);
    warnings_free(&probing.warnings);
    return code;
}

const struct command command_probe = {
    .name = "probe",
    .summary = "Count and time methods of a running process",
    .help = "Usage: jitledger probe TARGET PATTERN... [--duration T] [OPTIONS]\n"
            "\n"
            "Counts and times the calls of methods in a running process, then removes the\n"
            "probes. Says of every other match why it could not be probed. TARGET is a pid\n"
            "or a name from 'jitledger ps'.\n"
            "\n"
            "PATTERN is [Assembly!]Namespace.Type.Method[(int, string)], with * and ?, in any\n"
            "letter case. It must cover the whole name. Quote it, or the shell will expand it.\n"
            "\n"
            "Options:\n"
            "      --duration T       how long to probe (default 30s); Ctrl-C ends it sooner\n"
            "      --list             show the matches, and probe nothing\n" PROBE_HELP
            "      --no-strings       keep string arguments and literals out of the recording\n"
            "  -o, --output DIR       a new or empty folder (default: jitledger-DATE-TIME)\n"
            "      --json             print the result as a line of JSON\n"
            "\n"
            "Exits with 1 if nothing matched, or no probe could be placed, and with 2 if the\n"
            "process died meanwhile.\n"
            "\n"
            "Examples:\n"
            "  jitledger probe 4121 'Shop.*' --duration 10s\n"
            "  jitledger probe Shop '*.Checkout' --slower-than 50ms\n"
            "  jitledger probe Shop 'Shop!*Cart*' --list\n",
    .main = probe_main,
};
