#include "export/emit.h"
#include "export/method_json.h"
#include "export/rows.h"

static enum reduction take(void *state, const struct event *event)
{
    struct export_job *job = state;
    const struct record_body *body = cursor_body(event->cursor, event->record->compilation.body);
    json_t *row = export_row(job, event);
    emit_field(row, "calls", export_calls(job, body));
    emit_field(row, "strings", body_uses_json(job->with_strings ? body : NULL, TOKEN_STRING));
    emit_line(&job->output->pending, row);
    return export_row_done(job);
}

static bool write_jsonl(struct export_job *job, struct error *error)
{
    const struct reducer reducer = {
        .state = job, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    emit_begin();
    return export_survey(job, error) && export_pass(job, &reducer, 1, CURSOR_KEEP_BODIES, error);
}

const struct export_format export_jsonl = {
    .name = "jsonl", .row_noun = "row", .write = write_jsonl};
