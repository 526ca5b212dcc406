#include "view/methods/view.h"

void view_free(struct view *view)
{
    survey_free(&view->survey);
    lifetimes_free(&view->lifetimes);
}

static enum reduction offer(const struct view_filter *filter, const struct event *event)
{
    record_mask type = RECORDS_OF(event->record->type);
    enum reduction result = REDUCE_MORE;
    for (size_t i = 0; i < filter->count && result == REDUCE_MORE; i++)
        if (filter->reducers[i].types & type)
            result = filter->reducers[i].take(filter->reducers[i].state, event);
    return result;
}

static enum reduction offer_withheld(const struct view_filter *filter, const struct event *recorded)
{
    struct record record = *recorded->record;
    withhold_from_compilation(&record.compilation, filter->view->audience);
    struct event event = *recorded;
    event.record = &record;
    return offer(filter, &event);
}

static enum reduction take(void *state, const struct event *event)
{
    const struct view_filter *filter = state;
    struct view *view = filter->view;
    if (event->record->type != RECORD_COMPILATION)
        return offer(filter, event);
    view->recorded = event;
    enum reduction result =
        view->audience == AUDIENCE_OWNER ? offer(filter, event) : offer_withheld(filter, event);
    if (view->has_row)
        method_row_close(&view->row);
    view->has_row = false;
    view->recorded = NULL;
    return result;
}

static enum reduction end_process(void *state, const struct event *event)
{
    const struct view_filter *filter = state;
    enum reduction result = REDUCE_MORE;
    for (size_t i = 0; i < filter->count && result == REDUCE_MORE; i++)
        if (filter->reducers[i].end_process)
            result = filter->reducers[i].end_process(filter->reducers[i].state, event);
    return result;
}

struct reducer view_filter_reducer(struct view_filter *filter)
{
    record_mask types = 0;
    for (size_t i = 0; i < filter->count; i++)
        types |= filter->reducers[i].types;
    return (struct reducer){filter, types & visible_records(filter->view->audience), take,
                            end_process};
}

const struct method_row *view_row(struct view *view)
{
    const struct event *recorded = view->recorded;
    struct method_row *row = &view->row;
    if (view->has_row)
        return row;
    const struct record_body *body =
        cursor_body(recorded->cursor, recorded->record->compilation.body);
    if (!method_row_open(row, recorded, body, view->audience)) {
        method_row_close(row);
        return NULL;
    }
    row->is_freed = lifetimes_find(&view->lifetimes, recorded, &row->freed_ns);
    view->has_row = true;
    return row;
}

static void withhold_commands(struct view *view)
{
    for (struct process_summary *each = view->survey.processes; each; each = each->next)
        each->command = visible_command(each->command, view->audience);
}

bool view_survey(struct view *view, struct error *error)
{
    bool done =
        lifetimes_read(&view->lifetimes, view->recording, &view->selection, &view->survey, error);
    withhold_commands(view);
    return done;
}

bool view_read_lifetimes(struct view *view, struct error *error)
{
    const struct reducer reducer = lifetimes_reducer(&view->lifetimes);
    struct pass pass = view_pass(view, &reducer, 1, CURSOR_SKIP_BODIES);
    pass.selection.until_ns = 0; // selected code may be freed after the selection ends
    return pass_run_again(&pass, error);
}

struct pass view_pass(const struct view *view, const struct reducer *reducers, size_t count,
                      enum cursor_bodies bodies)
{
    return (struct pass){
        .recording = view->recording,
        .selection = view->selection,
        .bodies = bodies,
        .reducers = reducers,
        .reducer_count = count,
    };
}

static bool read_filtered(struct view *view, const struct pass *pass, bool is_first,
                          struct error *error)
{
    struct view_filter filter = {view, pass->reducers, pass->reducer_count};
    const struct reducer reducer = view_filter_reducer(&filter);
    struct pass filtered = *pass;
    filtered.reducers = &reducer;
    filtered.reducer_count = 1;
    return is_first ? pass_run(&filtered, &view->survey, error) : pass_run_again(&filtered, error);
}

bool view_read_first(struct view *view, const struct pass *pass, struct error *error)
{
    bool done = read_filtered(view, pass, true, error);
    withhold_commands(view);
    return done && survey_check(&view->survey, view->recording, &pass->selection, error);
}

bool view_read(struct view *view, const struct pass *pass, struct error *error)
{
    return read_filtered(view, pass, false, error);
}
