#include "cli/launch/run_outcome.h"

#include "analysis/source/sites.h"
#include "cli/attachment/control_folder.h"
#include "cli/common/long_reads.h"
#include "cli/launch/launch_variables.h"
#include "cli/launch/nothing_recorded.h"
#include "cli/report/report.h"
#include "record/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static struct report_request request_for(const struct run_outcome *outcome,
                                         const struct warnings *warnings)
{
    return (struct report_request){
        .json = outcome->json,
        .selection = outcome->selection,
        .extra_warnings = (const char *const *)warnings->items,
        .extra_warning_count = warnings->count,
        .lost_at_least = trouble_lost_compilations(outcome->trouble),
    };
}

static void note_lingering(const struct recording *recording, struct warnings *warnings)
{
    size_t count = 0;
    uint64_t first = 0;
    for (size_t i = 0; i < recording->process_count; i++) {
        uint64_t pid = recording->processes[i].pid;
        // A recorded pid of 1 belongs to another pid namespace, so we cannot tell whether it runs.
        if (pid > 1 && pid <= INT32_MAX && kill((pid_t)pid, 0) == 0 && count++ == 0)
            first = pid;
    }
    if (count == 1)
        warnings_add(warnings,
                     "process %" PRIu64 " outlived the program and is still recording. "
                     "'jitledger report' will show what it adds.",
                     first);
    else if (count)
        warnings_add(warnings,
                     "process %" PRIu64 " and %zu more outlived the program and are still "
                     "recording. 'jitledger report' will show what they add.",
                     first, count - 1);
}

// An agent whose process was killed cannot remove its control folder. The program had our user and
// our TMPDIR, so this process can stand in for it when looking for the folder.
static void remove_control_folders(const struct recording *recording, const struct child *child)
{
    // A single process that ended well has left nothing. The search is then skipped, because
    // listing a crowded temporary folder takes longer than the report.
    if (child->exit_code == 0 && recording->process_count == 1 &&
        recording->processes[0].pid == (uint64_t)child->pid)
        return;
    struct target stand_in;
    struct error error;
    bool is_open = target_open(&stand_in, getpid(), &error);
    for (size_t i = 0; is_open && i < recording->process_count; i++) {
        uint64_t pid = recording->processes[i].pid;
        if (pid > INT32_MAX || kill((pid_t)pid, 0) == 0 || errno != ESRCH)
            continue;
        stand_in.inner_pid = (pid_t)pid;
        control_folder_remove_stale(&stand_in);
    }
    target_close(&stand_in);
}

// Writes to a deleted file succeed, so an agent may never notice that its recording is gone.
static void note_deletion(const struct run_outcome *outcome, struct warnings *warnings)
{
    if (output_folder_was_deleted(outcome->folder))
        warnings_add(warnings,
                     "'%s' was deleted or moved while the program ran, and what had been recorded "
                     "there is lost to this report. Record to a folder that nothing cleans up.",
                     outcome->folder->name);
}

static void print_report(const struct run_outcome *outcome, const struct warnings *warnings)
{
    if (outcome->quiet) {
        warnings_print(warnings);
        return;
    }
    struct report_request request = request_for(outcome, warnings);
    // The program's last line may be unfinished.
    (void)fputc('\n', stderr);
    (void)report_print(outcome->folder->name, &request, stderr);
}

// Makes a report of zeros, so that scripts find the usual fields. The caller adds the cause.
static json_t *empty_report(const struct run_outcome *outcome, const struct warnings *warnings)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return NULL;
    struct report_request request = request_for(outcome, warnings);
    (void)report_print(outcome->folder->name, &request, memory);
    json_t *report = fclose(memory) == 0 ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return report;
}

static const char *explain_nothing(const struct run_outcome *outcome, struct error *explanation)
{
    if (outcome->start_failure)
        return nothing_recorded_explain_start(outcome->command[0], outcome->start_failure,
                                              explanation);
    bool too_old = trouble_find(outcome->trouble, TROUBLE_RUNTIME_TOO_OLD);
    if (too_old || trouble_find(outcome->trouble, TROUBLE_RUNTIME_REFUSED)) {
        error_set(explanation, "nothing was recorded.");
        return too_old ? "runtime-too-old" : "runtime-refused";
    }
    if (outcome->child->left_descendants && !launch_variables_find_veto()) {
        error_set(explanation,
                  "nothing was recorded yet, but the program left processes running.\n"
                  "Those that are .NET will record into '%s'; read it later with 'jitledger "
                  "report'.",
                  outcome->folder->name);
        return "still-running";
    }
    return nothing_recorded_explain(outcome->command, outcome->child->exit_code, explanation);
}

static void print_nothing(const struct run_outcome *outcome, struct warnings *warnings)
{
    struct error explanation;
    const char *cause = explain_nothing(outcome, &explanation);
    warnings_add(warnings, "%s", explanation.message);
    json_t *report = outcome->json && !outcome->quiet ? empty_report(outcome, warnings) : NULL;
    bool discarded = !outcome->child->left_descendants && output_folder_discard(outcome->folder);
    if (!report) {
        warnings_print(warnings);
        return;
    }
    if (discarded)
        (void)json_object_set_new(report, "recording", json_null());
    (void)json_object_set_new(report, "nothing_recorded", json_string(cause));
    char *line = json_dumps(report, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (line)
        (void)fprintf(stderr, "\n%s\n", line);
    free(line);
    json_decref(report);
}

void run_outcome_print(const struct run_outcome *outcome)
{
    struct warnings warnings = {0};
    trouble_describe(outcome->trouble, &warnings);
    walk_listener_close(outcome->walks, &warnings);
    cpu_recorder_close(outcome->cpu, &warnings);
    note_deletion(outcome, &warnings);

    struct recording recording;
    struct error error;
    bool readable = recording_open(&recording, outcome->folder->path, &error);
    remove_control_folders(&recording, outcome->child);
    bool deleted = output_folder_was_deleted(outcome->folder);
    if (!readable && !deleted)
        warnings_add(&warnings, "%s", error.message);
    if (!outcome->quiet)
        long_reads_show_progress();
    if (readable && !deleted && !sites_store(&recording, &error))
        warnings_add(&warnings, "%s", error.message);
    note_lingering(&recording, &warnings);
    bool empty = readable && recording.process_count == 0;
    recording_close(&recording);

    if (empty && !trouble_find(outcome->trouble, TROUBLE_WRITING)) {
        print_nothing(outcome, &warnings);
    } else {
        print_report(outcome, &warnings);
        if (empty && !outcome->child->left_descendants)
            (void)output_folder_discard(outcome->folder);
    }
    warnings_free(&warnings);
}
