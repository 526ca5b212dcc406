// Rows in ClickHouse's JSONEachRow, for the tables in fleet/.
#include "export/clickhouse_follow.h"
#include "view/emit.h"

static enum reduction row_done(struct clickhouse_sink *sink)
{
    return export_row_done(sink->job);
}

static bool send_once(struct export_job *job, const struct selection *whole_time, json_t *labels,
                      struct error *error)
{
    struct clickhouse_sink sink = {job, labels, row_done};
    struct clickhouse_rows rows = {.sink = &sink, .survey = &job->view.survey};
    const struct reducer reducer = clickhouse_rows_reducer(&rows);
    struct pass pass = view_pass(&job->view, &reducer, 1, CURSOR_SKIP_BODIES);
    pass.selection = *whole_time;
    bool done = view_read_first(&job->view, &pass, error);
    clickhouse_rows_free(&rows);
    return done;
}

static bool write_rows(struct export_job *job, struct error *error)
{
    emit_begin();
    json_t *labels = clickhouse_labels(job);
    if (!labels)
        return error_out_of_memory(error);
    struct selection whole_time = job->view.selection;
    whole_time.since_ns = whole_time.until_ns = 0;
    bool done = (job->follow ? clickhouse_follow : send_once)(job, &whole_time, labels, error);
    json_decref(labels);
    return done;
}

const struct export_format export_clickhouse = {
    .name = "clickhouse",
    .summary = "rows for a fleet's table",
    .traits = EXPORT_TAKES_LABELS | EXPORT_CAN_FOLLOW,
    .row_noun = "row",
    .write = write_rows,
};
