#include "export/emit.h"
#include "export/method_json.h"
#include "export/rows.h"

static enum reduction take(void *state, const struct event *event)
{
    struct export_job *job = state;
    struct shared_body shared;
    bool is_open = shared_body_open(&shared, event, job->with_strings);
    if (is_open) {
        json_t *row = export_row(job, event, &shared);
        emit_field(row, "calls", body_uses_json(shared.body, TOKEN_METHOD));
        emit_field(row, "strings",
                   job->with_strings ? body_uses_json(shared.body, TOKEN_STRING) : json_null());
        emit_line(&job->output->pending, row);
    }
    shared_body_close(&shared);
    return is_open ? export_row_done(job) : REDUCE_OUT_OF_MEMORY;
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
