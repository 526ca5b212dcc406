#include "analysis/read/survey_health.h"

#include "record/layout.h"

#include <errno.h>
#include <inttypes.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void warn_of_loss(struct survey *survey, uint64_t pid, const struct record_loss *loss)
{
    if (!loss->compilations && !loss->other_records)
        return;
    const char *cause = "the cause is unknown";
    const char *remedy =
        loss->error == ENOBUFS ? "onto a disk that keeps up" : "into a writable folder with room";
    if (loss->error == ENOENT)
        cause = "its folder was deleted";
    else if (loss->error == ENOBUFS)
        cause = "the disk was blocked or too slow";
    else if (loss->error)
        cause = strerror((int)loss->error);
    survey_warn(survey,
                "Process %" PRIu64 " lost %" PRIu64 " compilation%s and %" PRIu64
                " other record%s that it could not write (%s). "
                "For full figures, record again %s.",
                pid, loss->compilations, plural(loss->compilations), loss->other_records,
                plural(loss->other_records), cause, remedy);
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

static bool has_end_or_runs(const struct process_summary *summary)
{
    return summary->orderly_exit || summary->detached || summary->was_running;
}

bool survey_lacks_end(const struct process_summary *summary, const struct cursor_health *health)
{
    return !has_end_or_runs(summary) && !health->is_sealed;
}

bool survey_is_cut(const struct process_summary *summary, const struct cursor_health *health)
{
    return health->is_cut || health->torn_segments > (summary->was_running && health->ends_torn);
}

// Sets the gap if anything is wrong with the process's files. `first_warning` is its first warning
// about lost or unreadable records, or NULL.
static void find_gap(struct survey *survey, const struct process_summary *summary,
                     const struct cursor_health *health, const struct warning *first_warning)
{
    if (first_warning)
        survey_set_gap(survey, "%s", first_warning->text);
    else if (survey_is_cut(summary, health))
        survey_set_gap(survey, "Process %" PRIu64 " has a segment that is cut off.", summary->pid);
    else if (health->has_hole)
        survey_set_gap(survey,
                       "Process %" PRIu64 " lacks a segment that the size cap did not drop.",
                       summary->pid);
    else if (survey_lacks_end(summary, health))
        survey_set_gap(survey,
                       "The records of process %" PRIu64 " stop without an end. Either it was "
                       "killed or they were cut, and only a recording by 'jitledger run' or "
                       "'attach' can tell which.",
                       summary->pid);
}

void survey_end_process(struct survey *survey, struct process_summary *summary,
                        const struct cursor_health *health)
{
    const struct warning *before = survey->last_warning;
    warn_of_loss(survey, summary->pid, &health->loss);
    warn_of_faults(survey, summary->pid, &health->faults);
    if (health->has_unread_ring && !has_end_or_runs(summary))
        survey_warn(
            survey,
            "Process %" PRIu64 " ended suddenly, and its last 20 ms may be missing, or more "
            "if its disk was blocked. They were in shared memory. If its machine or "
            "container still runs, read the recording there, as a user who may write to it.",
            summary->pid);
    if (health->has_vanished)
        survey_warn(survey, "Process %" PRIu64 " was removed while it was being read.",
                    summary->pid);
    else if (health->missing_segments)
        survey_warn(survey,
                    "Process %" PRIu64 " is missing %" PRIu64
                    " segment%s, and what was recorded there.",
                    summary->pid, health->missing_segments, plural(health->missing_segments));
    if (survey->last_warning == before)
        find_gap(survey, summary, health, NULL);
    else
        find_gap(survey, summary, health, before ? before->next : survey->warnings);
    if (health->torn_segments)
        survey_warn(survey,
                    "Process %" PRIu64 " has %" PRIu64 " segment%s cut off in the middle of a "
                    "record; unless it is still being written, what followed is missing.",
                    summary->pid, health->torn_segments, plural(health->torn_segments));
    else if (health->is_cut)
        survey_warn(survey,
                    "Process %" PRIu64 " has a segment that is cut off; what followed is missing. "
                    "If this is a copy, copy it again.",
                    summary->pid);
    if (!health->records && survey->last_warning == before)
        survey_warn(survey, "Process %" PRIu64 " has no records.", summary->pid);

    survey->lost_compilations += health->loss.compilations;
    survey->features |= summary->features;
    survey->read_anything |= health->records || health->loss.compilations;
    if (summary->end_ns > survey->end_ns)
        survey->end_ns = summary->end_ns;
}

// Adds the text as an aside, unless any earlier warning is the same. Frees the text.
static void warn_aside(struct survey *survey, struct buffer *text)
{
    const struct warning *earlier = survey->warnings;
    while (earlier && strcmp(earlier->text, buffer_text(text)) != 0)
        earlier = earlier->next;
    if (!earlier) {
        survey_warn(survey, "%s", buffer_text(text));
        if (survey->last_warning)
            survey->last_warning->is_aside = true;
    }
    buffer_free(text);
}

void survey_note_asides(struct survey *survey, uint64_t pid, const struct cursor_health *health,
                        const char *trouble)
{
    struct buffer text = {0};
    if (health->strays.count) {
        buffer_printf(&text, "Process %" PRIu64 ": ignored the segment " SEGMENT_FILE_FORMAT, pid,
                      (unsigned long long)health->strays.first);
        if (health->strays.count > 1)
            buffer_printf(&text, " and %" PRIu64 " more like it", health->strays.count - 1);
        buffer_append_text(&text, ", which is a copy of another or belongs to another process. "
                                  "Move it out of the folder.");
        warn_aside(survey, &text);
    }
    if (trouble) {
        text = (struct buffer){0};
        buffer_append_text(&text, trouble);
        warn_aside(survey, &text);
    }
}

void survey_note_recording(struct survey *survey, const struct recording *recording)
{
    for (struct span rest = buffer_span(&recording->ignored); rest.size;) {
        struct buffer text = {0};
        buffer_printf(&text,
                      "Ignored the folder '%s', which is a copy or is not named after its "
                      "process. Move it out of the recording; it can be read by itself.",
                      (const char *)span_take_until(&rest, '\0').data);
        warn_aside(survey, &text);
    }
    if (recording->may_lack_process)
        survey_set_gap(survey, "A folder that was ignored holds nothing of the process that it is "
                               "named after. If it is only a copy, move it out.");
    survey->dropped_processes = recording->dropped_processes;
    if (recording->dropped_processes)
        survey_set_gap(survey,
                       "The size cap removed whole processes (%" PRIu64
                       "), and their findings. Record with a larger --max-size.",
                       recording->dropped_processes);
}
