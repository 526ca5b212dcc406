#include "analysis/pass.h"

#include "analysis/progress.h"

// Fills in the event's time and image. False if the record has no time.
static bool place(struct event *event)
{
    const struct record *record = event->record;
    uint64_t time_ns = 0;
    uint64_t image = 0;
    switch (record->type) {
    case RECORD_COMPILATION:
        time_ns = record->compilation.start_ns;
        image = record->compilation.image;
        break;
    case RECORD_MODULE_LOAD:
        time_ns = record->module_load.time_ns;
        image = record->module_load.image;
        break;
    case RECORD_MODULE_UNLOAD:
        time_ns = record->module_unload.time_ns;
        image = record->module_unload.image;
        break;
    case RECORD_FREE:
        time_ns = record->free.time_ns;
        break;
    case RECORD_COLLECTION:
        time_ns = record->collection.time_ns;
        break;
    case RECORD_LOSS:
        time_ns = record->loss.time_ns;
        break;
    case RECORD_END:
        time_ns = record->end.time_ns;
        break;
    case RECORD_NOTICE:
        time_ns = record->notice.time_ns;
        break;
    case RECORD_COLLECTED:
        time_ns = record->collected.time_ns;
        break;
    case RECORD_MEMORY:
        time_ns = record->memory.time_ns;
        break;
    case RECORD_CHECKPOINT:
        time_ns = record->checkpoint.time_ns;
        break;
    case RECORD_PROBE:
        time_ns = record->probe.time_ns;
        break;
    case RECORD_PROBE_SET:
        time_ns = record->probe_set.time_ns;
        break;
    case RECORD_REJIT_ERROR:
        time_ns = record->rejit_error.time_ns;
        break;
    case RECORD_SLOW_CALL:
        time_ns = record->slow_call.time_ns;
        break;
    case RECORD_NATIVE_TARGET:
        time_ns = record->native_target.time_ns;
        break;
    case RECORD_IMAGE_BYTES: // it has no time of its own, and counts as made at the start
        image = record->image_bytes.image;
        break;
    default:
        return false;
    }
    event->time_ns = recording_time(event->process, time_ns);
    event->image = cursor_image(event->cursor, image);
    return true;
}

static enum reduction offer(const struct pass *pass, const struct event *event)
{
    unsigned type = RECORDS_OF(event->record->type);
    enum reduction result = REDUCE_MORE;
    for (size_t i = 0; i < pass->reducer_count && result == REDUCE_MORE; i++)
        if (pass->reducers[i].types & type)
            result = pass->reducers[i].take(pass->reducers[i].state, event);
    return result;
}

// A checkpoint sums up all that came before it, so all of that must be selected.
static bool is_selected(const struct selection *selection, const struct event *event)
{
    return selection_has_time(selection, event->time_ns) &&
           (event->record->type != RECORD_CHECKPOINT ||
            selection->since_ns <= event->process->offset_ns);
}

enum reduction pass_feed(const struct pass *pass, struct survey *survey,
                         struct process_summary *summary, struct event *event)
{
    const struct record *record = event->record;
    survey_note(survey, summary, record);
    if (record->type == RECORD_CHECKPOINT)
        survey_note_gap(survey, summary, &pass->selection, &record->checkpoint,
                        cursor_missed(event->cursor));
    if (!place(event))
        return REDUCE_MORE;
    if (event->time_ns > summary->end_ns)
        summary->end_ns = event->time_ns;
    if (!is_selected(&pass->selection, event))
        return REDUCE_MORE;
    summary->compilations += record->type == RECORD_COMPILATION;
    return offer(pass, event);
}

static enum reduction read_process(const struct pass *pass, const struct recorded_process *process,
                                   struct survey *survey, struct progress *progress)
{
    struct process_summary *summary = survey_begin_process(survey, process);
    struct cursor *cursor = summary ? cursor_open(process->folder, pass->bodies) : NULL;
    struct sites *sites = cursor ? sites_open(process, cursor, &pass->selection) : NULL;
    if (!sites) {
        cursor_close(cursor);
        return REDUCE_OUT_OF_MEMORY;
    }

    struct record record;
    struct event event = {.process = process, .cursor = cursor, .sites = sites, .record = &record};
    enum reduction result = REDUCE_MORE;
    while (result == REDUCE_MORE && cursor_next(cursor, &record)) {
        progress_advance(progress, cursor);
        result = pass_feed(pass, survey, summary, &event);
    }
    event = (struct event){process, cursor, sites, .time_ns = summary->end_ns};
    for (size_t i = 0; i < pass->reducer_count && result == REDUCE_MORE; i++)
        if (pass->reducers[i].end_process)
            result = pass->reducers[i].end_process(pass->reducers[i].state, &event);
    struct cursor_health health = cursor_health(cursor);
    progress_end_process(progress, cursor);
    sites_close(sites);
    cursor_close(cursor);
    survey_end_process(survey, summary, &health);
    return health.out_of_memory || survey->out_of_memory ? REDUCE_OUT_OF_MEMORY : result;
}

bool pass_run(const struct pass *pass, struct survey *survey, struct error *error)
{
    enum reduction result = REDUCE_MORE;
    struct progress progress = {.recording = pass->recording};
    survey->dropped_processes = pass->recording->dropped_processes;
    for (size_t i = 0; i < pass->recording->process_count && result == REDUCE_MORE; i++) {
        const struct recorded_process *process = &pass->recording->processes[i];
        if (selection_has_pid(&pass->selection, process->pid))
            result = read_process(pass, process, survey, &progress);
    }
    progress_end(&progress);
    return result != REDUCE_OUT_OF_MEMORY || error_out_of_memory(error);
}
