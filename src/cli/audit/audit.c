// The `audit` command: reads or follows recordings, judges their generated code by a policy and a
// baseline, and prints the violations or learns a new baseline.
#include "analysis/audit/audit_follower.h"
#include "analysis/audit/audit_reducer.h"
#include "analysis/audit/policy_review.h"
#include "base/text.h"
#include "cli/audit/audit_assemblies.h"
#include "cli/audit/audit_forms.h"
#include "cli/audit/audit_options.h"
#include "cli/common/long_reads.h"
#include "export/sarif.h"
#include "view/units.h"

#include <signal.h>
#include <time.h>

enum {
    FOLLOW_INTERVAL_NS = 100 * 1000 * 1000
};

struct job {
    struct audit_options options;
    struct policy *policy;
    struct baseline *baseline;
    struct audit audit;
    struct audit_judge judge;
    struct assembly_saver saver;
    struct error error;
};

static bool prepare(struct job *job)
{
    const struct audit_options *options = &job->options;
    job->policy = options->policy ? policy_load(options->policy, &job->error) : NULL;
    if (options->policy && !job->policy)
        return false;
    job->baseline = options->baseline ? baseline_load(options->baseline, &job->error) : NULL;
    if (options->baseline && !job->baseline)
        return false;
    job->judge = (struct audit_judge){
        .policy = job->policy, .baseline = job->baseline, .allowed_gaps = options->allowed_gaps};
    job->saver.folder = options->assemblies_folder;
    return !job->saver.folder || assembly_saver_open(&job->saver, &job->error);
}

// Prints the warnings that are not about missing records, since the audit states those as gaps. It
// starts after the warning `printed`, or at the first if that is NULL.
static void print_asides(const struct survey *survey, const struct warning *printed)
{
    for (const struct warning *warning = printed ? printed->next : survey->warnings; warning;
         warning = warning->next)
        if (warning->is_aside)
            cli_warn("%s", warning->text);
}

static bool read_recording(struct job *job, const char *path)
{
    struct recording recording;
    if (!recording_open(&recording, path, &job->error))
        return false;
    struct survey survey = {0};
    struct audit_reader reader = {.audit = &job->audit, .survey = &survey};
    struct reducer reducers[] = {audit_reducer(&reader), assembly_saver_reducer(&job->saver)};
    struct pass pass = {&recording, job->options.selection, CURSOR_KEEP_BODIES, reducers,
                        COUNT_OF(reducers)};
    audit_gaps_review_recording(&job->audit.gaps, &recording);
    bool done = selection_narrow(&pass.selection, &recording, &job->error) &&
                pass_run(&pass, &survey, &job->error) &&
                survey_check(&survey, &recording, &pass.selection, &job->error);
    print_asides(&survey, NULL);
    audit_reader_free(&reader);
    survey_free(&survey);
    recording_close(&recording);
    return done;
}

static bool read_and_judge(struct job *job)
{
    long_reads_show_progress();
    for (size_t i = 0; i < job->options.recording_count; i++)
        if (!read_recording(job, job->options.recordings[i]))
            return false;
    audit_sort(&job->audit);
    return audit_judge_update(&job->judge, &job->audit) || error_out_of_memory(&job->error);
}

static bool present(struct job *job)
{
    const struct violations shared = {&job->judge, audience_of_shared(job->options.with_strings)};
    struct screen screen = screen_open(stdout);
    if (job->options.format == AUDIT_SARIF)
        sarif_append(&screen.text, &shared);
    else if (job->options.format == AUDIT_JSON)
        audit_as_json(&job->audit, &job->judge, &screen.text);
    else
        audit_as_text(&job->audit, &job->judge, &screen);
    return screen_close(&screen) || error_out_of_memory(&job->error);
}

// SARIF, JSON lines and baselines have no place for allowed gaps, so these go to standard error.
static void state_allowed_gaps(const struct job *job)
{
    for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++)
        if (job->audit.gaps.found & job->options.allowed_gaps & GAP_BIT(kind))
            cli_warn("allowed gap, %s", job->audit.gaps.details[kind]);
}

// Prints every violation, so that nobody accepts one into a baseline unawares. Returns how many of
// them no baseline could accept.
static size_t review_for_learning(const struct job *job)
{
    size_t obstacles = 0;
    for (size_t i = 0; i < audit_violation_count(&job->judge); i++) {
        const struct audit_violation *violation = &audit_violations(&job->judge)[i];
        bool is_gap = violation->rule == RULE_MISSING_EVIDENCE;
        obstacles += is_gap || violation->rule == RULE_POLICY_DENY;
        struct buffer text = {0};
        text_append_safe(&text, violation->fact.site);
        buffer_append_text(&text, is_gap ? "" : ": ");
        text_append_safe(&text, violation->detail);
        cli_warn("%s, %s", audit_rule_texts[violation->rule].name, buffer_text(&text));
        buffer_free(&text);
    }
    return obstacles;
}

static int learn(struct job *job)
{
    state_allowed_gaps(job);
    if (review_for_learning(job)) {
        cli_warn("no baseline was written: it cannot rest on missing evidence, or hold what the "
                 "policy denies.\nRecord again, or accept a gap with --allow-gaps.");
        return EXIT_CHECK_FAILED;
    }
    if (!job->baseline)
        job->baseline = baseline_new();
    bool done = job->baseline && audit_learn(&job->audit, job->baseline)
                    ? baseline_save(job->baseline, job->options.output, &job->error)
                    : error_out_of_memory(&job->error);
    if (!done)
        return cli_fail("%s", job->error.message);
    cli_warn("wrote the baseline '%s'. Review it: all that it holds is accepted from now on.",
             job->options.output);
    return EXIT_DONE;
}

static bool print_new_violations(struct job *job)
{
    size_t printed = audit_violation_count(&job->judge);
    if (!audit_judge_update(&job->judge, &job->audit))
        return error_out_of_memory(&job->error);
    struct screen screen = screen_open(stdout);
    for (; printed < audit_violation_count(&job->judge); printed++)
        audit_violation_as_json_line(&audit_violations(&job->judge)[printed], &screen.text);
    if (!screen_close(&screen))
        return error_out_of_memory(&job->error);
    return fflush(stdout) == 0 ||
           error_set(&job->error, "the audit stops, because its output cannot be written.");
}

static bool follow(struct job *job)
{
    sigset_t stops;
    (void)sigemptyset(&stops);
    (void)sigaddset(&stops, SIGINT);
    (void)sigaddset(&stops, SIGTERM);
    (void)sigprocmask(SIG_BLOCK, &stops, NULL);
    struct reducer saver = assembly_saver_reducer(&job->saver);
    struct survey survey = {0};
    struct audit_follower follower = {.path = job->options.recordings[0],
                                      .selection = job->options.selection,
                                      .audit = &job->audit,
                                      .extra = &saver,
                                      .survey = &survey};
    bool done = true;
    for (bool is_stopped = false; done;) {
        const struct warning *printed = survey.last_warning;
        done = audit_follower_read(&follower, &job->error) && print_new_violations(job);
        print_asides(&survey, printed);
        if (is_stopped || (follower.processes.count && !follower.running))
            break;
        is_stopped =
            sigtimedwait(&stops, NULL, &(struct timespec){.tv_nsec = FOLLOW_INTERVAL_NS}) > 0;
    }
    audit_follower_close(&follower);
    survey_free(&survey);
    return done && (follower.read_anything ||
                    error_set(&job->error,
                              "nothing was audited: no selected process has written to '%s'.\n"
                              "Start the program with 'jitledger run', or with the variables that "
                              "'jitledger env' prints.",
                              follower.path));
}

static void print_policy_notes(const struct job *job)
{
    struct buffer notes = {0};
    policy_review(job->policy, &job->audit, &notes);
    for (struct span rest = buffer_span(&notes); rest.size && !notes.failed;)
        cli_warn("note: %s", (const char *)span_take_until(&rest, '\0').data);
    buffer_free(&notes);
}

static int run_job(struct job *job)
{
    const struct audit_options *options = &job->options;
    bool done = prepare(job) && (options->follow ? follow(job) : read_and_judge(job));
    if (done && !options->follow && !options->learn)
        done = present(job);
    (void)fflush(stdout);
    if (!done || !assembly_saver_check(&job->saver, &job->audit, &job->error))
        return cli_fail("%s", job->error.message);
    print_policy_notes(job);
    if (job->saver.folder)
        cli_warn("assemblies saved in '%s': %s.", job->saver.folder,
                 units_count(job->saver.saved.count).text);
    if (options->learn)
        return learn(job);
    if (options->follow || options->format == AUDIT_SARIF)
        state_allowed_gaps(job);
    return audit_violation_count(&job->judge) ? EXIT_CHECK_FAILED : EXIT_DONE;
}

static int audit_main(struct invocation *call)
{
    struct job job = {0};
    if (!audit_options_parse(&job.options, call))
        return call->exit_code;
    int code = run_job(&job);
    assembly_saver_close(&job.saver);
    audit_judge_free(&job.judge);
    audit_free(&job.audit);
    baseline_free(job.baseline);
    policy_free(job.policy);
    return code;
}

const struct command command_audit = {
    .name = "audit",
    .summary = "List the code that came from no file, and check it against rules",
    .main = audit_main,
    .options = audit_option_table,
    .arguments = {CLI_ARGUMENT_RECORDING},
    .repeats_last_argument = true,
    .usage = "REC... [OPTIONS]",
    .description =
        "Lists dynamic methods, emitted assemblies, assemblies loaded from bytes and\n"
        "interop stubs by site, with what they call. Exits with 1 if any breaks a rule,\n"
        "or if the recording lacks evidence.\n",
    .examples = "  jitledger audit rec\n"
                "  jitledger audit rec1 rec2 --learn -o audit.baseline\n"
                "  jitledger audit rec --baseline audit.baseline --format sarif > audit.sarif\n"
                "  jitledger audit /var/tmp/rec --baseline audit.baseline --follow\n",
};
