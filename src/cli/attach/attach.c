// The `attach` command: records a running process until the duration passes, the user interrupts or
// the process ends, and then prints the report.
#include "base/clock.h"
#include "base/text.h"
#include "cli/attachment/attachment.h"
#include "cli/attachment/endings.h"
#include "cli/common/options.h"
#include "cli/common/output_folder.h"
#include "cli/common/recording_options.h"
#include "cli/common/warnings.h"
#include "cli/cpu/cpu_recorder.h"
#include "cli/report/report.h"
#include "control/launch.h"
#include "view/units.h"

#include <poll.h>

#define PUMP_GAP_NS (100 * NS_PER_MS)

// These tell the user what the command is waiting for, once the recording is over.
#define CLOSING_COLLECTIONS "forcing full collections, to tell leak from churn; Ctrl-C skips them."
#define ENDING "waiting for the process to end the recording; Ctrl-C stops waiting."

struct attach_options {
    const char *output;
    uint64_t duration_ns; // UINT64_MAX without a limit
    uint64_t features;
    uint64_t max_bytes;
    enum earlier_scope earlier;
    struct heap_options heap;
    bool samples_cpu;
    struct selection selection;
    bool json;
    bool quiet;
};

static void announce(const struct attach_options *options, const struct target *target,
                     const struct output_folder *folder, struct attachment *attachment)
{
    struct buffer line = {0};
    buffer_append_text(&line, "recording ");
    text_append_safe(&line, span_of(target->name));
    buffer_printf(&line, " (pid %d) into ", target->pid);
    text_append_safe(&line, span_of(folder->name));
    if (options->duration_ns != UINT64_MAX)
        buffer_printf(&line, " for %s", units_duration(options->duration_ns).text);
    if (options->features & FEATURE_FORCED_GC)
        endings_answer_with(CLOSING_COLLECTIONS);
    else
        endings_answer_with(options->quiet ? NULL : ENDING);
    (void)fprintf(stderr, "%s; Ctrl-C ends it\n", buffer_text(&line));
    buffer_free(&line);

    // It fails only on what ends the recording in any case: Ctrl-C, or the end of the process.
    if (options->heap.is_wanted)
        (void)attachment_look_back(attachment, &(struct error){0});
    if (attachment_original(attachment))
        cli_warn("joined the recording that it has kept since its launch, in %s. This is a copy; "
                 "that one goes on.",
                 attachment_original(attachment));
    else if (attachment_is_joined(attachment))
        cli_warn("joined the recording that another jitledger started.");
    for (size_t i = 0; attachment_warning(attachment, i); i++)
        cli_warn("%s", attachment_warning(attachment, i));
}

static enum attachment_state follow(struct attachment *attachment, struct cpu_recorder *cpu,
                                    uint64_t duration_ns, struct error *error)
{
    uint64_t begun_ns = clock_ns(CLOCK_MONOTONIC);
    for (;;) {
        enum attachment_state state = attachment_pump(attachment, error);
        cpu_recorder_pump(cpu);
        uint64_t spent_ns = clock_ns(CLOCK_MONOTONIC) - begun_ns;
        if (state != ATTACHMENT_LIVE || endings_have_come || spent_ns >= duration_ns)
            return state;
        uint64_t left_ns = duration_ns - spent_ns;
        (void)poll(NULL, 0, (int)((left_ns < PUMP_GAP_NS ? left_ns : PUMP_GAP_NS) / NS_PER_MS) + 1);
    }
}

static void tell_of_long_wait(const struct message_collecting *plan)
{
    cli_warn("each collection pauses the program for %s, so they are spaced out. This takes about "
             "%s more; Ctrl-C skips them.",
             units_duration(plan->pause_ns).text, units_duration(plan->wait_ns).text);
}

// Returns false if an error cut the recording short.
static bool record_to_end(const struct attach_options *options, const struct target *target,
                          const char *recording, struct attachment *attachment,
                          struct warnings *warnings)
{
    struct error error;
    struct cpu_recorder cpu = {0};
    if (options->samples_cpu)
        cpu_recorder_open_for_process(&cpu, recording, options->max_bytes, target->pid,
                                      target->process);
    enum attachment_state state = follow(attachment, &cpu, options->duration_ns, &error);
    cpu_recorder_close(&cpu, warnings);
    bool was_answered = endings_have_come == SIGINT;
    endings_forget();
    endings_answer_with("waiting no longer for the process.");
    if (state == ATTACHMENT_BROKEN)
        warnings_add(warnings, "%s", error.message);
    if (state == ATTACHMENT_PROCESS_ENDED && !options->quiet)
        cli_warn("process %d has ended.", target->pid);
    if (state == ATTACHMENT_LIVE && (options->features & FEATURE_FORCED_GC)) {
        if (!options->quiet && !was_answered)
            cli_warn(CLOSING_COLLECTIONS);
        // If the user interrupts this, the interruption is not forgotten, and so also skips the
        // wait in attachment_finish. The agent may be in the middle of a long collection.
        if (!attachment_collect(attachment, CLOSING_COLLECTIONS_SECONDS,
                                options->quiet ? NULL : tell_of_long_wait, &error))
            warnings_add(warnings, "leak and churn may not be told apart: %s", error.message);
    }
    bool was_skipped = endings_have_come;
    if (!attachment_finish(attachment, &error) && !was_skipped && state != ATTACHMENT_BROKEN)
        warnings_add(warnings, "%s", error.message);
    return state != ATTACHMENT_BROKEN;
}

static int print_outcome(const struct attach_options *options, const struct output_folder *folder,
                         const struct warnings *warnings)
{
    if (options->quiet) {
        warnings_print(warnings);
        return EXIT_DONE;
    }
    struct report_request request = {.json = options->json,
                                     .selection = options->selection,
                                     .extra_warnings = (const char *const *)warnings->items,
                                     .extra_warning_count = warnings->count};
    return report_print(folder->name, &request, stdout);
}

static int attach_to(const struct attach_options *options, const struct target *target)
{
    struct error error;
    struct output_folder folder;
    endings_catch();
    endings_answer_with("giving up the attach.");
    if (!output_folder_claim(&folder, options->output, OUTPUT_FOLDER_FRESH, &error))
        return cli_fail("%s", error.message);
    struct attachment_request request = {.recording = folder.path,
                                         .features = options->features,
                                         .max_bytes = options->max_bytes,
                                         .earlier = options->earlier,
                                         .heap = options->heap,
                                         .is_interrupted = &endings_have_come};
    struct attachment *attachment = attachment_open(target, &request, &error);
    if (!attachment) {
        (void)output_folder_discard(&folder);
        return cli_fail("%s", error.message);
    }
    announce(options, target, &folder, attachment);

    struct warnings warnings = {0};
    bool is_sound = record_to_end(options, target, folder.path, attachment, &warnings);
    endings_release();
    int code = print_outcome(options, &folder, &warnings);
    warnings_free(&warnings);
    attachment_close(attachment);
    return is_sound ? code : EXIT_TROUBLE;
}

static const char *const earlier_words[EARLIER_SCOPES] = {
    [EARLIER_QUICK] = "quick", [EARLIER_ALL] = "all", [EARLIER_NONE] = "none"};

static const struct option_row option_table[] = {
    NEW_FOLDER_OPTION(struct attach_options, output),
    {"--duration", "T", TAKE_DURATION(struct attach_options, duration_ns),
     .help = "how long to record, such as 30s or 5m"},
    {"--gc", TAKE_SWITCH(struct attach_options, features),
     .help = "force full collections 0.5, 1, 2, 4... seconds in and at\n"
             "the end, to tell a leak from churn; each pauses the program,\n"
             "and after the first they get a tenth of the time at most"},
    HEAP_OPTIONS(struct attach_options, heap),
    CPU_OPTION(struct attach_options, samples_cpu),
    {"--earlier", "WHICH", TAKE_CHOICE(struct attach_options, earlier),
     .choices = CHOICES(earlier_words),
     .help = "which methods from before the attach to list: quick (default:\n"
             "as far as that holds up no call for 250 ms), all or none"},
    ATTACH_SWITCH_OPTIONS(struct attach_options, features),
    MAX_SIZE_OPTION(struct attach_options, max_bytes),
    MINE_OPTION(struct attach_options, selection),
    ADVICE_OPTION,
    {"--json", TAKE_FLAG(struct attach_options, json),
     .help = "print the report as a line of JSON"},
    QUIET_OPTION(struct attach_options, quiet),
    {0},
};

static int attach_main(struct invocation *call)
{
    struct attach_options options = {
        .duration_ns = UINT64_MAX, .features = DEFAULT_FEATURES, .max_bytes = DEFAULT_MAX_BYTES};
    if (!command_parse(call, &options))
        return call->exit_code;
    if (call->argument_count != 1)
        return cli_fail("attach needs one process, by pid or name, as in 'jitledger attach 4121'.\n"
                        "'jitledger ps' lists them.");
    options.features |= options.heap.is_wanted ? FEATURE_FORCED_GC : 0U;
    const char *conflict = switches_find_conflict(options.features);
    if (conflict)
        return cli_fail("%s", conflict);
    struct target target;
    struct error error;
    int code = target_find(&target, call->arguments[0], &error) ? attach_to(&options, &target)
                                                                : cli_fail("%s", error.message);
    target_close(&target);
    return code;
}

const struct command command_attach = {
    .name = "attach",
    .summary = "Record a running process, then print the report",
    .main = attach_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_PROCESS},
    .usage = "TARGET [-o DIR] [--duration T] [OPTIONS]",
    .description =
        "Records what the JIT compiles in a running process, and what it had compiled\n"
        "before. Ends after --duration, on Ctrl-C, or with the process; then prints the\n"
        "report. TARGET is a pid or a name from 'jitledger ps'. Run it as the process's\n"
        "user, or as root. The agent stays in the process afterwards, idle.\n",
    .layout = LAYOUT_WIDE,
    .examples = "  jitledger attach Shop --duration 30s --gc\n"
                "  jitledger attach Shop --duration 10s --heap\n"
                "  jitledger attach 4121 -o rec --max-size 200M\n",
};
