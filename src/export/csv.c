#include "base/text.h"
#include "export/emit.h"
#include "export/rows.h"

// Spreadsheets pass over leading spaces and quotes, and some take the full-width signs too.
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

static void append_cell(struct buffer *out, const json_t *value)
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
}

static void end_cell(struct buffer *out, size_t index)
{
    buffer_append_u8(out, index + 1 < column_count ? ',' : '\n');
}

static enum reduction take(void *state, const struct event *event)
{
    struct export_job *job = state;
    json_t *row = export_row(job, event, NULL);
    for (size_t i = 0; i < column_count; i++) {
        append_cell(&job->output->pending, column_value(&columns[i], row));
        end_cell(&job->output->pending, i);
    }
    json_decref(row);
    return export_row_done(job);
}

static bool write_csv(struct export_job *job, struct error *error)
{
    if (!export_survey(job, error))
        return false;
    for (size_t i = 0; i < column_count; i++) {
        buffer_append_text(&job->output->pending, columns[i].name);
        end_cell(&job->output->pending, i);
    }
    const struct reducer reducer = {
        .state = job, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    emit_begin();
    return export_pass(job, &reducer, 1, CURSOR_SKIP_BODIES, error);
}

const struct export_format export_csv = {.name = "csv", .row_noun = "row", .write = write_csv};
