#include "analysis/read/process_reader.h"

#include <stdlib.h>

bool process_reader_open(struct process_reader *reader, const struct recorded_process *process,
                         const struct selection *selection, enum cursor_bodies bodies)
{
    *reader = (struct process_reader){.process = *process, .selection = *selection};
    reader->process.folder = strdup(process->folder);
    reader->summary = survey_begin_process(&reader->survey, process);
    reader->cursor = cursor_open(process->folder, bodies);
    if (reader->process.folder && reader->summary && reader->cursor)
        reader->sites = sites_open(&reader->process, reader->cursor, &reader->selection);
    return reader->sites != NULL;
}

void process_reader_close(struct process_reader *reader)
{
    sites_close(reader->sites);
    cursor_close(reader->cursor);
    survey_free(&reader->survey);
    free(reader->process.folder);
}

struct event process_reader_event(const struct process_reader *reader)
{
    return (struct event){&reader->process, reader->cursor, reader->sites,
                          .time_ns = reader->summary->end_ns};
}

static enum reduction offer(struct process_reader *reader, const struct reducer *reducers,
                            size_t count, size_t *allowance,
                            bool (*next)(struct cursor *, struct record *))
{
    const struct pass pass = {
        .selection = reader->selection, .reducers = reducers, .reducer_count = count};
    struct record record;
    struct event event = process_reader_event(reader);
    event.record = &record;
    enum reduction result = REDUCE_MORE;
    for (; result == REDUCE_MORE && *allowance && next(reader->cursor, &record); --*allowance)
        result = pass_offer(&pass, &reader->survey, reader->summary, &event);
    bool failed = reader->survey.out_of_memory || cursor_health(reader->cursor).out_of_memory;
    return failed ? REDUCE_OUT_OF_MEMORY : result;
}

enum reduction process_reader_poll(struct process_reader *reader, const struct reducer *reducers,
                                   size_t count, size_t *allowance)
{
    size_t unlimited = SIZE_MAX;
    return offer(reader, reducers, count, allowance ? allowance : &unlimited, cursor_poll);
}

enum reduction process_reader_drain(struct process_reader *reader, const struct reducer *reducers,
                                    size_t count)
{
    size_t unlimited = SIZE_MAX;
    return offer(reader, reducers, count, &unlimited, cursor_next);
}

void process_reader_note_asides(const struct process_reader *reader, struct survey *survey)
{
    struct cursor_health health = cursor_health(reader->cursor);
    survey_note_asides(survey, reader->process.pid, &health, sites_trouble(reader->sites));
}
