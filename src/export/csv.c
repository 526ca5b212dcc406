// One line for each compilation. Text is escaped so that a spreadsheet never takes it for a
// formula.
#include "base/text.h"
#include "export/export.h"
#include "view/emit.h"
#include "view/methods/columns.h"

// Spreadsheets skip leading spaces and quotes, and some start a formula at the full-width signs
// too.
static bool starts_formula(struct span text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    for (; text.size && (text.data[0] == ' ' || text.data[0] == '"'); text.size--)
        text.data++;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (span_starts_with(text, signs[i]))
            return true;
    return false;
}

static void append_quoted(struct buffer *out, struct span safe)
{
    buffer_append_u8(out, '"');
    for (size_t i = 0; i < safe.size; i++) {
        // Where the list separator is ';', a spreadsheet starts a new cell after each one.
        bool may_start_cell = i == 0 || safe.data[i - 1] == ';';
        if (may_start_cell && starts_formula((struct span){safe.data + i, safe.size - i}))
            buffer_append_u8(out, '\'');
        if (safe.data[i] == '"')
            buffer_append_u8(out, '"');
        buffer_append_u8(out, safe.data[i]);
    }
    buffer_append_u8(out, '"');
}

// Takes the reference to `value`.
static void append_cell(struct buffer *out, json_t *value)
{
    if (json_is_string(value)) {
        char storage[256];
        struct buffer safe = buffer_in(storage, sizeof storage);
        text_append_safe(&safe, emitted_text(value));
        append_quoted(out, buffer_span(&safe));
        out->failed |= safe.failed;
        buffer_free(&safe);
    } else if (json_is_integer(value)) {
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_boolean(value)) {
        buffer_append_u8(out, json_is_true(value) ? '1' : '0');
    }
    out->failed |= !value;
    json_decref(value);
}

// Appends the cells of the row, or the columns' names if `row` is NULL.
static void append_line(struct buffer *out, const struct method_row *row)
{
    const char *separator = "";
    for (const struct column *column = columns; column < columns + column_count; column++) {
        if (!(column->traits & COLUMN_IN_TABLES))
            continue;
        buffer_append_text(out, separator);
        separator = ",";
        if (row)
            append_cell(out, column_value(column, row));
        else
            buffer_append_text(out, column->name);
    }
    buffer_append_u8(out, '\n');
}

static enum reduction take(void *state, UNUSED const struct event *event)
{
    struct export_job *job = state;
    const struct method_row *row = view_row(&job->view);
    if (!row)
        return REDUCE_OUT_OF_MEMORY;
    append_line(&job->output->pending, row);
    return export_row_done(job);
}

static bool write_csv(struct export_job *job, struct error *error)
{
    if (!view_survey(&job->view, error))
        return false;
    append_line(&job->output->pending, NULL);
    const struct reducer reducer = {
        .state = job, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    emit_begin();
    return export_pass(job, &reducer, 1, CURSOR_SKIP_BODIES, error);
}

const struct export_format export_csv = {
    .name = "csv",
    .summary = "the same rows, safe to open in a spreadsheet",
    .row_noun = "row",
    .write = write_csv,
};
