#include "analysis/read/survey.h"

#include "base/clock.h"

#include <inttypes.h>

enum {
    MOST_PIDS_LISTED = 10
};

void survey_free(struct survey *survey)
{
    arena_free(&survey->arena);
    *survey = (struct survey){0};
}

static struct span keep_copy(struct survey *survey, struct span text)
{
    struct span copy = arena_copy(&survey->arena, text);
    survey->out_of_memory |= !copy.data;
    return copy.data ? copy : (struct span){0};
}

void survey_warn(struct survey *survey, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (!survey->last_warning || !span_is(buffer_span(&text), survey->last_warning->text)) {
        struct warning *warning = arena_allocate(&survey->arena, sizeof *warning);
        const char *copy = (const char *)keep_copy(survey, buffer_span(&text)).data;
        if (warning && copy && !text.failed) {
            warning->text = copy;
            *(survey->last_warning ? &survey->last_warning->next : &survey->warnings) = warning;
            survey->last_warning = warning;
        } else {
            survey->out_of_memory = true;
        }
    }
    buffer_free(&text);
}

void survey_set_gap(struct survey *survey, const char *format, ...)
{
    if (survey->gap)
        return;
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    survey->gap = (const char *)keep_copy(survey, buffer_span(&text)).data;
    survey->out_of_memory |= text.failed;
    buffer_free(&text);
}

static void take_warning_as_gap(struct survey *survey)
{
    if (survey->last_warning)
        survey_set_gap(survey, "%s", survey->last_warning->text);
}

struct process_summary *survey_begin_process(struct survey *survey,
                                             const struct recorded_process *process)
{
    struct process_summary *summary = arena_allocate(&survey->arena, sizeof *summary);
    if (!summary)
        return NULL;
    summary->pid = process->pid;
    summary->start_ns = process->offset_ns;
    summary->end_ns = process->offset_ns;
    *(survey->last_process ? &survey->last_process->next : &survey->processes) = summary;
    survey->last_process = summary;
    survey->process_count++;
    return summary;
}

static void note_compilation_end(struct process_summary *summary,
                                 const struct record_compilation *compilation)
{
    uint64_t end_ns =
        summary->start_ns + compilation->start_ns + compilation->jit_ns + compilation->nested_ns;
    if (end_ns > summary->end_ns)
        summary->end_ns = end_ns;
}

const struct process_summary *survey_find(const struct survey *survey,
                                          const struct recorded_process *process)
{
    const struct process_summary *summary = survey->processes;
    while (summary && (summary->pid != process->pid || summary->start_ns != process->offset_ns))
        summary = summary->next;
    return summary;
}

void survey_note(struct survey *survey, struct process_summary *summary,
                 const struct record *record)
{
    if (record->type == RECORD_COMPILATION) {
        note_compilation_end(summary, &record->compilation);
    } else if (record->type == RECORD_PROCESS && !summary->described) {
        summary->described = true;
        summary->features = record->process.features;
        summary->machine = record->process.machine;
        summary->page_bytes = record->process.page_bytes;
        summary->runtime = keep_copy(survey, record->process.runtime);
        summary->command = keep_copy(survey, record->process.command);
    } else if (record->type == RECORD_IMAGE) {
        if ((record->image.flags & IMAGE_ENTRY) && !summary->entry.size)
            summary->entry = keep_copy(survey, record->image.name);
    } else if (record->type == RECORD_END) {
        summary->detached = record->end.is_detached;
        summary->orderly_exit = !summary->detached;
    } else if (record->type == RECORD_NOTICE) {
        summary->notices++;
        summary->features &= ~record->notice.features_off;
        const struct warning *before = survey->last_warning;
        if (record->notice.text.size)
            survey_warn(survey, "Process %" PRIu64 ": %.*s", summary->pid,
                        (int)record->notice.text.size, (const char *)record->notice.text.data);
        if (survey->last_warning != before)
            survey->last_warning->is_aside = record->notice.is_aside;
    }
}

static void warn_of_checkpoint(struct survey *survey, struct process_summary *summary,
                               const struct record_checkpoint *checkpoint)
{
    // A checkpoint repeats the notices so far. Skip those that were already read.
    struct span notices = checkpoint->notices;
    struct record notice;
    for (uint64_t count = 1; record_take(&notices, &notice); count++)
        if (notice.type == RECORD_NOTICE && count > summary->notices)
            survey_note(survey, summary, &notice);
    uint64_t new_flags = checkpoint->flags & ~summary->checkpoint_flags;
    summary->checkpoint_flags |= new_flags;
    if (new_flags & CHECKPOINT_FOLDED)
        survey_warn(survey,
                    "Process %" PRIu64 " made code from more stacks than the agent keeps accounts "
                    "for. What the later ones made counts under an unknown creator.",
                    summary->pid);
    if (new_flags & CHECKPOINT_INCOMPLETE) {
        survey_warn(survey,
                    "Process %" PRIu64 " ran out of memory, so its sites may lack some of what "
                    "they made in the dropped segments.",
                    summary->pid);
        take_warning_as_gap(survey);
    }
}

void survey_note_checkpoint(struct survey *survey, struct process_summary *summary,
                            const struct selection *selection,
                            const struct record_checkpoint *checkpoint,
                            const struct running_totals *missed)
{
    uint64_t time_ns = summary->start_ns + checkpoint->time_ns;
    summary->detail_from_ns = time_ns;
    if (time_ns > survey->detail_from_ns)
        survey->detail_from_ns = time_ns;
    survey->dropped_compilations += running_totals_compilations(missed);
    warn_of_checkpoint(survey, summary, checkpoint);

    if (selection->since_ns <= summary->start_ns && selection_has_time(selection, time_ns)) {
        summary->compilations += running_totals_compilations(missed);
    } else if (selection->since_ns < time_ns &&
               (!selection->until_ns || selection->until_ns > summary->end_ns)) {
        survey_warn(survey,
                    "Process %" PRIu64 " has no rows left for some of the selected time, so the "
                    "figures leave that out. Select the whole run, or --since %" PRIu64
                    "ms or later.",
                    summary->pid, time_ns / NS_PER_MS + 1);
        take_warning_as_gap(survey);
    }
}

static bool explain_absent_pid(const struct recording *recording, uint64_t pid, struct error *error)
{
    struct buffer pids = {0};
    for (size_t i = 0; i < recording->process_count && i < MOST_PIDS_LISTED; i++)
        buffer_printf(&pids, "%s%" PRIu64, i ? ", " : "", recording->processes[i].pid);
    (void)error_set(error, "'%s' holds no process %" PRIu64 ".\nGive --pid one of: %s%s.",
                    recording->path, pid, buffer_text(&pids),
                    recording->process_count > MOST_PIDS_LISTED ? " and more" : "");
    buffer_free(&pids);
    return false;
}

bool survey_check(const struct survey *survey, const struct recording *recording,
                  const struct selection *selection, struct error *error)
{
    if (survey->read_anything)
        return true;
    if (!recording->process_count)
        return error_set(
            error,
            "the recording '%s' is empty: no .NET process has written to it.\n"
            "Start the program with 'jitledger run', or with the variables that "
            "'jitledger env' prints. If it has them, 'jitledger doctor PID' says why it "
            "does not record.",
            recording->path);
    if (!survey->process_count)
        return explain_absent_pid(recording, selection->pid, error);
    return error_set(error,
                     "nothing in the recording '%s' can be read.\n%s\n"
                     "If it is a copy, copy it again; if it is damaged, record again.",
                     recording->path, survey->warnings ? survey->warnings->text : "");
}
