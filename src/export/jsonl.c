// JSON Lines: the objects of `methods --json`, each with what its method calls and the strings in
// it.
#include "export/export.h"
#include "view/emit.h"
#include "view/methods/columns.h"

static enum reduction take(void *state, UNUSED const struct event *event)
{
    struct export_job *job = state;
    const struct method_row *row = view_row(&job->view);
    if (!row)
        return REDUCE_OUT_OF_MEMORY;
    json_t *object = columns_json(row);
    emit_field(object, "calls", method_row_calls_json(row));
    emit_field(object, "strings", method_row_strings_json(row));
    emit_line(&job->output->pending, object);
    return export_row_done(job);
}

static bool write_jsonl(struct export_job *job, struct error *error)
{
    const struct reducer reducer = {
        .state = job, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    emit_begin();
    return view_survey(&job->view, error) &&
           export_pass(job, &reducer, 1, CURSOR_KEEP_BODIES, error);
}

const struct export_format export_jsonl = {
    .name = "jsonl",
    .summary = "one JSON object for each compilation",
    .row_noun = "row",
    .write = write_jsonl,
};
