#include "export/rows.h"

#include "export/method_json.h"

// Scripts count on the order: add new columns at the end.
const struct column columns[] = {
    {"id", COLUMN_INTEGER, NULL},
    {"pid", COLUMN_INTEGER, NULL},
    {"name", COLUMN_TEXT, NULL},
    {"signature", COLUMN_TEXT, NULL},
    {"module", COLUMN_TEXT, NULL},
    {"token", COLUMN_TEXT, NULL},
    {"kind", COLUMN_TEXT, NULL},
    {"status", COLUMN_TEXT, NULL},
    {"origin", COLUMN_TEXT, NULL},
    {"tier", COLUMN_TEXT, NULL},
    {"background", COLUMN_INTEGER, NULL},
    {"discarded", COLUMN_INTEGER, NULL},
    {"address", COLUMN_TEXT, NULL},
    {"code_bytes", COLUMN_INTEGER, NULL},
    {"il_bytes", COLUMN_INTEGER, NULL},
    {"start_ns", COLUMN_INTEGER, NULL},
    {"jit_ns", COLUMN_INTEGER, NULL},
    {"nested_ns", COLUMN_INTEGER, NULL},
    {"thread", COLUMN_INTEGER, NULL},
    {"freed_ns", COLUMN_INTEGER, NULL},
    {"creator_method", COLUMN_TEXT, "method"},
    {"creator_file", COLUMN_TEXT, "file"},
    {"creator_line", COLUMN_INTEGER, "line"},
    {"creator_is_first_use", COLUMN_INTEGER, NULL},
    {"generator", COLUMN_TEXT, NULL},
    {"body", COLUMN_TEXT, NULL},
    {"shape", COLUMN_TEXT, NULL},
    {"pattern", COLUMN_TEXT, NULL},
};
const size_t column_count = COUNT_OF(columns);

const json_t *column_value(const struct column *column, const json_t *row)
{
    if (!column->in_creator)
        return json_object_get(row, column->name);
    const json_t *creator = json_object_get(row, "creator");
    return json_is_object(creator) ? json_object_get(creator, column->in_creator) : creator;
}

json_t *export_row(const struct export_job *job, const struct event *event,
                   const struct shared_body *body)
{
    const struct record record = {.type = RECORD_COMPILATION,
                                  .compilation = shared_compilation(event, job->with_strings)};
    struct event shared = *event;
    shared.record = &record;
    struct method_row row = {.event = &shared};
    row.body = body && !body->spells_pattern ? body->body : NULL;
    row.is_freed = lifetimes_find(&job->lifetimes, event, &row.freed_ns);
    return methods_row_json(&row);
}
