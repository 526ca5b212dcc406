#include "analysis/pass.h"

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

static enum reduction read_process(const struct pass *pass, const struct recorded_process *process,
                                   struct survey *survey)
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
        survey_note(survey, summary, &record);
        if (!place(&event))
            continue;
        if (event.time_ns > summary->end_ns)
            summary->end_ns = event.time_ns;
        if (selection_has_time(&pass->selection, event.time_ns)) {
            summary->compilations += record.type == RECORD_COMPILATION;
            result = offer(pass, &event);
        }
    }
    event = (struct event){process, cursor, sites, .time_ns = summary->end_ns};
    for (size_t i = 0; i < pass->reducer_count && result == REDUCE_MORE; i++)
        if (pass->reducers[i].end_process)
            result = pass->reducers[i].end_process(pass->reducers[i].state, &event);
    struct cursor_health health = cursor_health(cursor);
    sites_close(sites);
    cursor_close(cursor);
    survey_end_process(survey, summary, &health);
    return health.out_of_memory || survey->out_of_memory ? REDUCE_OUT_OF_MEMORY : result;
}

bool pass_run(const struct pass *pass, struct survey *survey, struct error *error)
{
    enum reduction result = REDUCE_MORE;
    for (size_t i = 0; i < pass->recording->process_count && result == REDUCE_MORE; i++) {
        const struct recorded_process *process = &pass->recording->processes[i];
        if (selection_has_pid(&pass->selection, process->pid))
            result = read_process(pass, process, survey);
    }
    return result != REDUCE_OUT_OF_MEMORY || error_out_of_memory(error);
}
