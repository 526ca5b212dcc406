#include "analysis/findings/failures.h"

struct search {
    struct map wanted; // rows, by the compilation's id in the recording
    struct arena *arena;
};

static enum reduction take(void *state, const struct event *event)
{
    struct search *search = state;
    const struct record_compilation *compilation = &event->record->compilation;
    if (compilation->status != STATUS_FAILED)
        return REDUCE_MORE;
    struct site_row *row =
        map_remove(&search->wanted, recording_id(event->process, compilation->id));
    if (!row)
        return REDUCE_MORE;
    const struct record_body *body = cursor_body(event->cursor, compilation->body);
    if (body)
        row->diagnosis = diagnosis_of(body);
    row->failed_name = arena_copy(search->arena, compilation->name);
    if (!row->failed_name.data)
        return REDUCE_OUT_OF_MEMORY;
    return search->wanted.count ? REDUCE_MORE : REDUCE_ENOUGH;
}

bool failures_explain(struct findings *findings, const struct recording *recording,
                      struct error *error)
{
    struct search search = {.arena = &findings->rows.arena};
    bool done = true;
    size_t position = 0;
    for (struct site_row *row = NULL; done && (row = findings_next(findings, &position));) {
        uint64_t id = recording_id(&row->process, row->stats.first_failed);
        if (row->stats.first_failed && id && !map_put(&search.wanted, id, row))
            done = error_out_of_memory(error);
    }
    if (done && search.wanted.count) {
        const struct pass pass = {
            .recording = recording,
            .selection = findings->selection,
            .bodies = CURSOR_KEEP_BODIES,
            .reducers = &(struct reducer){&search, RECORDS_OF(RECORD_COMPILATION), take, NULL},
            .reducer_count = 1,
        };
        done = pass_run_again(&pass, error);
    }
    map_free(&search.wanted);
    return done;
}
