#include "analysis/survey.h"

#include "record/layout.h"

#include <errno.h>
#include <inttypes.h>

enum {
    MOST_PIDS_LISTED = 10
};

void survey_free(struct survey *survey)
{
    arena_free(&survey->arena);
    *survey = (struct survey){0};
}

static struct span keep(struct survey *survey, struct span text)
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
        const char *copy = (const char *)keep(survey, buffer_span(&text)).data;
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
        summary->runtime = keep(survey, record->process.runtime);
        summary->command = keep(survey, record->process.command);
    } else if (record->type == RECORD_IMAGE) {
        if ((record->image.flags & IMAGE_ENTRY) && !summary->entry.size)
            summary->entry = keep(survey, record->image.name);
    } else if (record->type == RECORD_END) {
        summary->detached = record->end.is_detached;
        summary->orderly_exit = !summary->detached;
    } else if (record->type == RECORD_NOTICE) {
        summary->notices++;
        summary->features &= ~record->notice.features_off;
        if (record->notice.text.size)
            survey_warn(survey, "Process %" PRIu64 ": %.*s", summary->pid,
                        (int)record->notice.text.size, (const char *)record->notice.text.data);
    }
}

static void warn_of_checkpoint(struct survey *survey, struct process_summary *summary,
                               const struct record_checkpoint *checkpoint)
{
    struct span notices = checkpoint->notices;
    struct record notice;
    for (uint64_t count = 1; record_take(&notices, &notice); count++)
        if (notice.type == RECORD_NOTICE && count > summary->notices)
            survey_note(survey, summary, &notice);
    uint64_t news = checkpoint->flags & ~summary->checkpoint_flags;
    summary->checkpoint_flags |= news;
    if (news & CHECKPOINT_FOLDED)
        survey_warn(survey,
                    "Process %" PRIu64 " made code from more stacks than the agent keeps accounts "
                    "for. What the later ones made counts under an unknown creator.",
                    summary->pid);
    if (news & CHECKPOINT_INCOMPLETE)
        survey_warn(survey,
                    "Process %" PRIu64 " ran out of memory, so its sites may lack some of what "
                    "they made in the dropped segments.",
                    summary->pid);
}

void survey_note_gap(struct survey *survey, struct process_summary *summary,
                     const struct selection *selection, const struct record_checkpoint *checkpoint,
                     const struct running_totals *missed)
{
    uint64_t time_ns = summary->start_ns + checkpoint->time_ns;
    summary->detail_from_ns = time_ns;
    if (time_ns > survey->detail_from_ns)
        survey->detail_from_ns = time_ns;
    survey->dropped_compilations += running_totals_compilations(missed);
    warn_of_checkpoint(survey, summary, checkpoint);

    if (selection->since_ns <= summary->start_ns && selection_has_time(selection, time_ns))
        summary->compilations += running_totals_compilations(missed);
    else if (selection->since_ns < time_ns &&
             (!selection->until_ns || selection->until_ns > summary->end_ns))
        survey_warn(survey,
                    "Process %" PRIu64 " has no rows left for some of the selected time, so the "
                    "figures leave that out. Select the whole run, or --since %" PRIu64
                    "ms or later.",
                    summary->pid, time_ns / NS_PER_MS + 1);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void warn_of_loss(struct survey *survey, uint64_t pid, const struct record_loss *loss)
{
    if (!loss->compilations && !loss->other_records)
        return;
    const char *cause = "the cause is unknown";
    if (loss->error == ENOENT)
        cause = "its folder was deleted";
    else if (loss->error)
        cause = strerror((int)loss->error);
    survey_warn(survey,
                "Process %" PRIu64 " lost %" PRIu64 " compilation%s and %" PRIu64
                " other record%s that it could not write (%s). "
                "For full figures, record again into a writable folder with room.",
                pid, loss->compilations, plural(loss->compilations), loss->other_records,
                plural(loss->other_records), cause);
}

static void warn_of_faults(struct survey *survey, uint64_t pid, const struct scan_faults *faults)
{
    if (faults->error)
        survey_warn(survey, "Process %" PRIu64 " has files that cannot be read (%s).%s", pid,
                    strerror(faults->error),
                    faults->error == EACCES ? " Read them as the user that made them, or as root."
                                            : "");
    if (faults->newer_version)
        survey_warn(survey,
                    "Process %" PRIu64 " has segments in format version %" PRIu64
                    ", which is newer than this jitledger's %d. Upgrade jitledger to read them.",
                    pid, faults->newer_version, FORMAT_VERSION);
    if (faults->unknown_records)
        survey_warn(survey,
                    "Process %" PRIu64 " has %" PRIu64
                    " record%s that only a newer jitledger can read.",
                    pid, faults->unknown_records, plural(faults->unknown_records));
    if (faults->damaged_bytes)
        survey_warn(survey,
                    "Process %" PRIu64 " has %" PRIu64
                    " damaged byte%s; what was recorded there is missing.",
                    pid, faults->damaged_bytes, plural(faults->damaged_bytes));
}

void survey_end_process(struct survey *survey, struct process_summary *summary,
                        const struct cursor_health *health)
{
    const struct warning *before = survey->last_warning;
    warn_of_loss(survey, summary->pid, &health->loss);
    warn_of_faults(survey, summary->pid, &health->faults);
    if (health->has_vanished)
        survey_warn(survey, "Process %" PRIu64 " was removed while it was being read.",
                    summary->pid);
    else if (health->missing_segments)
        survey_warn(survey,
                    "Process %" PRIu64 " is missing %" PRIu64
                    " segment%s, and what was recorded there.",
                    summary->pid, health->missing_segments, plural(health->missing_segments));
    if (health->torn_segments)
        survey_warn(survey,
                    "Process %" PRIu64 " has %" PRIu64 " segment%s cut off in the middle of a "
                    "record; unless it is still being written, what followed is missing.",
                    summary->pid, health->torn_segments, plural(health->torn_segments));
    if (!health->records && survey->last_warning == before)
        survey_warn(survey, "Process %" PRIu64 " has no records.", summary->pid);

    survey->lost_compilations += health->loss.compilations;
    survey->features |= summary->features;
    survey->read_anything |= health->records || health->loss.compilations;
    if (summary->end_ns > survey->end_ns)
        survey->end_ns = summary->end_ns;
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
        return error_set(error,
                         "the recording '%s' is empty: no .NET process has written to it.\n"
                         "Start the program with 'jitledger run', or with the variables that "
                         "'jitledger env' prints.",
                         recording->path);
    if (!survey->process_count)
        return explain_absent_pid(recording, selection->pid, error);
    return error_set(error,
                     "nothing in the recording '%s' can be read.\n%s\n"
                     "If it is a copy, copy it again; if it is damaged, record again.",
                     recording->path, survey->warnings ? survey->warnings->text : "");
}
