#include "analysis/read/pass.h"

#include "analysis/common/liveness.h"
#include "analysis/common/progress.h"
#include "analysis/read/survey_health.h"

// Returns false if the record has no time.
static bool fill_time_and_image(struct event *event)
{
    uint64_t time_ns = 0;
    if (!record_time(event->record, &time_ns))
        return false;
    uint64_t image = record_image_id(event->record);
    event->time_ns = recording_time(event->process, time_ns);
    if (!event->image || event->image->id != image)
        event->image = image ? cursor_image(event->cursor, image) : NULL;
    return true;
}

// Returns a mask with a bit for each reducer that takes the type.
static uint64_t takers_of(const struct pass *pass, unsigned type)
{
    uint64_t takers = 0;
    for (size_t i = 0; i < pass->reducer_count; i++)
        if (pass->reducers[i].types & RECORDS_OF(type))
            takers |= UINT64_C(1) << i;
    return takers;
}

static enum reduction offer(const struct reducer *reducers, uint64_t takers,
                            const struct event *event)
{
    enum reduction result = REDUCE_MORE;
    for (; takers && result == REDUCE_MORE; takers &= takers - 1) {
        const struct reducer *reducer = &reducers[__builtin_ctzll(takers)];
        result = reducer->take(reducer->state, event);
    }
    return result;
}

// A checkpoint sums up everything before it, so it counts only if the selection includes the start
// of its process.
static bool is_selected(const struct selection *selection, const struct event *event)
{
    return selection_has_time(selection, event->time_ns) &&
           (event->record->type != RECORD_CHECKPOINT ||
            selection->since_ns <= event->process->offset_ns);
}

static enum reduction handle_record(const struct pass *pass, uint64_t takers, struct survey *survey,
                                    struct process_summary *summary, struct event *event)
{
    const struct record *record = event->record;
    if (record->type == RECORD_BODY)
        return offer(pass->reducers, takers, event);
    if (record->type != RECORD_FREE)
        survey_note(survey, summary, record);
    if (record->type == RECORD_CHECKPOINT)
        survey_note_checkpoint(survey, summary, &pass->selection, &record->checkpoint,
                               cursor_missed(event->cursor));
    if (!fill_time_and_image(event))
        return REDUCE_MORE;
    if (event->time_ns > summary->end_ns)
        summary->end_ns = event->time_ns;
    if (!is_selected(&pass->selection, event))
        return REDUCE_MORE;
    summary->compilations += record->type == RECORD_COMPILATION;
    return offer(pass->reducers, takers, event);
}

enum reduction pass_offer(const struct pass *pass, struct survey *survey,
                          struct process_summary *summary, struct event *event)
{
    return handle_record(pass, takers_of(pass, event->record->type), survey, summary, event);
}

__attribute__((flatten)) static enum reduction read_process(const struct pass *pass,
                                                            const struct recorded_process *process,
                                                            bool with_sites, struct survey *survey,
                                                            struct progress *progress)
{
    struct process_summary *summary = survey_begin_process(survey, process);
    struct cursor *cursor = summary ? cursor_open(process->folder, pass->bodies) : NULL;
    struct sites *sites = cursor ? sites_open(process, cursor, &pass->selection) : NULL;
    if (!sites) {
        cursor_close(cursor);
        return REDUCE_OUT_OF_MEMORY;
    }

    // Ask before reading. If the process has ended by now, the reading is sure to see all that it
    // wrote.
    summary->was_running = liveness_is_running(process);
    uint64_t takers[RECORD_TYPE_LIMIT];
    for (unsigned type = 0; type < RECORD_TYPE_LIMIT; type++)
        takers[type] = takers_of(pass, type);
    cursor_hurry(cursor);
    if (pass->bodies == CURSOR_SKIP_BODIES && !takers[RECORD_BODY])
        cursor_ignore(cursor, RECORDS_OF(RECORD_BODY));
    struct record record;
    struct event event = {.process = process, .cursor = cursor, .sites = sites, .record = &record};
    enum reduction result = REDUCE_MORE;
    while (result == REDUCE_MORE && cursor_next(cursor, &record)) {
        progress_advance(progress, cursor);
        if (with_sites)
            sites_follow(sites, &record);
        result = handle_record(pass, takers[record.type], survey, summary, &event);
    }
    // The first answer may have come while the process was between two segments.
    if (!summary->was_running && !summary->orderly_exit)
        summary->was_running = liveness_is_running(process);
    event = (struct event){process, cursor, sites, .time_ns = summary->end_ns};
    for (size_t i = 0; i < pass->reducer_count && result == REDUCE_MORE; i++)
        if (pass->reducers[i].end_process)
            result = pass->reducers[i].end_process(pass->reducers[i].state, &event);
    struct cursor_health health = cursor_health(cursor);
    progress_end_process(progress, cursor);
    // Only the first pass's warnings are shown, but a later pass may be the first to ask for a
    // site. So read the list of projects now, in case that gives a warning.
    if (summary->entry.size)
        sites_read_projects(sites);
    survey_note_asides(survey, process->pid, &health, sites_trouble(sites));
    sites_close(sites);
    cursor_close(cursor);
    survey_end_process(survey, summary, &health);
    return health.out_of_memory || survey->out_of_memory ? REDUCE_OUT_OF_MEMORY : result;
}

static bool run(const struct pass *pass, bool with_sites, struct survey *survey,
                struct error *error)
{
    enum reduction result = REDUCE_MORE;
    struct progress progress = {.recording = pass->recording};
    survey_note_recording(survey, pass->recording);
    for (size_t i = 0; i < pass->recording->process_count && result == REDUCE_MORE; i++) {
        const struct recorded_process *process = &pass->recording->processes[i];
        if (selection_has_pid(&pass->selection, process->pid))
            result = read_process(pass, process, with_sites, survey, &progress);
    }
    progress_end(&progress);
    return result != REDUCE_OUT_OF_MEMORY || error_out_of_memory(error);
}

bool pass_run(const struct pass *pass, struct survey *survey, struct error *error)
{
    return run(pass, false, survey, error);
}

bool pass_run_with_sites(const struct pass *pass, struct survey *survey, struct error *error)
{
    return run(pass, true, survey, error);
}

bool pass_run_again(const struct pass *pass, struct error *error)
{
    struct survey survey = {0};
    bool done = pass_run(pass, &survey, error);
    survey_free(&survey);
    return done;
}
