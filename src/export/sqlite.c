// A database with the tables of sqlite_schema.h.
#include "export/export.h"
#include "export/sqlite_file.h"
#include "export/sqlite_schema.h"
#include "view/emit.h"
#include "view/methods/columns.h"

#include <inttypes.h>

struct database {
    struct export_job *job;
    sqlite3 *connection;
    sqlite3_stmt *inserts[TABLE_COUNT];
    int status;        // the first that was not SQLITE_OK
    struct map stacks; // the ids of this process's stacks that `frames` already holds

    // The row being filled.
    sqlite3_stmt *insert;
    int column;
};

static bool note(struct database *database, int status)
{
    if (database->status == SQLITE_OK && status != SQLITE_DONE)
        database->status = status;
    return database->status == SQLITE_OK;
}

static void begin_row(struct database *database, enum sqlite_table table)
{
    database->insert = database->inserts[table];
    database->column = 0;
}

static void put(struct database *database, const json_t *value)
{
    sqlite3_stmt *insert = database->insert;
    int column = ++database->column;
    int status = SQLITE_NOMEM;
    if (json_is_string(value))
        status = sqlite3_bind_text64(insert, column, json_string_value(value),
                                     json_string_length(value), SQLITE_TRANSIENT, SQLITE_UTF8);
    else if (json_is_integer(value))
        status = sqlite3_bind_int64(insert, column, json_integer_value(value));
    else if (json_is_boolean(value))
        status = sqlite3_bind_int(insert, column, json_is_true(value));
    else if (value)
        status = sqlite3_bind_null(insert, column);
    note(database, status);
}

static void put_new(struct database *database, json_t *value)
{
    put(database, value);
    json_decref(value);
}

static void put_number(struct database *database, uint64_t number)
{
    put_new(database, emit_number(number));
}

// False if the table had the row already.
static bool end_row(struct database *database)
{
    if (database->status != SQLITE_OK)
        return false;
    note(database, sqlite3_step(database->insert));
    (void)sqlite3_reset(database->insert);
    return sqlite3_changes(database->connection) > 0;
}

static void add_frames(struct database *database, uint64_t id, const struct source_stack *stack)
{
    for (size_t depth = 0; depth < stack->count; depth++) {
        const struct source_frame *frame = &stack->frames[depth];
        begin_row(database, TABLE_FRAMES);
        put_number(database, id);
        put_number(database, depth);
        put_new(database, emit_text_or_null(frame->method));
        put_new(database, emit_text_or_null(frame->module));
        put_new(database, emit_text_or_null(frame->file));
        put_new(database, emit_number_if(frame->line, frame->line));
        put_number(database, frame->is_mine);
        put_number(database, frame->is_inferred);
        end_row(database);
    }
}

// Returns the stack's id in `frames`, or 0.
static uint64_t add_stack(struct database *database, const struct event *event, uint64_t stack)
{
    const struct source_stack *frames = sites_stack(event->sites, stack);
    if (!frames)
        return 0;
    uint64_t id = recording_id(event->process, stack);
    if (!map_find(&database->stacks, stack)) {
        note(database, map_insert(&database->stacks, stack) ? SQLITE_OK : SQLITE_NOMEM);
        add_frames(database, id, frames);
    }
    return id;
}

// Takes the reference to `list`.
static void add_uses(struct database *database, enum sqlite_table table, const json_t *hash,
                     json_t *list)
{
    note(database, list ? SQLITE_OK : SQLITE_NOMEM);
    for (size_t i = 0; i < json_array_size(list); i++) {
        begin_row(database, table);
        put(database, hash);
        put(database, json_array_get(list, i));
        end_row(database);
    }
    json_decref(list);
}

static void add_body(struct database *database, const struct method_row *row)
{
    struct span il = row->body->il;
    json_t *hash = json_sprintf("%016" PRIx64, row->body->hash);
    begin_row(database, TABLE_BODIES);
    put(database, hash);
    if (row->hides_il)
        put(database, json_null());
    else
        note(database, sqlite3_bind_blob64(database->insert, ++database->column, il.data, il.size,
                                           SQLITE_TRANSIENT));
    if (end_row(database)) {
        add_uses(database, TABLE_CALLS, hash, method_row_calls_json(row));
        add_uses(database, TABLE_STRINGS, hash, method_row_strings_json(row));
    }
    json_decref(hash);
}

static void add_method(struct database *database, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    uint64_t creator = add_stack(database, event, compiled->creator);
    uint64_t first_user = add_stack(database, event, compiled->jit_stack);
    const struct method_row *row = view_row(&database->job->view);
    if (!row) {
        note(database, SQLITE_NOMEM);
        return;
    }
    if (row->body)
        add_body(database, row);

    begin_row(database, TABLE_METHODS);
    for (size_t i = 0; i < column_count; i++)
        if (columns[i].traits & COLUMN_IN_TABLES)
            put_new(database, column_value(&columns[i], row));
    put_number(database, event->process->ordinal);
    put_new(database, emit_number_if(creator, creator));
    put_new(database, emit_number_if(first_user, first_user));
    database->job->rows += end_row(database);
}

static void add_sample(struct database *database, const struct event *event)
{
    const struct record *record = event->record;
    bool is_memory = record->type == RECORD_MEMORY;
    begin_row(database, is_memory ? TABLE_MEMORY : TABLE_COLLECTIONS);
    put_number(database, event->process->ordinal);
    put_number(database, event->time_ns);
    put_number(database, is_memory ? record->memory.resident_bytes : record->collection.generation);
    if (!is_memory)
        put_number(database, record->collection.induced);
    end_row(database);
}

static enum reduction take(void *state, const struct event *event)
{
    struct database *database = state;
    if (event->record->type == RECORD_COMPILATION)
        add_method(database, event);
    else
        add_sample(database, event);
    return database->status == SQLITE_OK ? REDUCE_MORE : REDUCE_ENOUGH;
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct database *database = state;
    const struct recorded_process *process = event->process;
    const struct process_summary *summary = survey_find(&database->job->view.survey, process);
    map_free(&database->stacks);
    if (!summary)
        return REDUCE_MORE;
    begin_row(database, TABLE_PROCESSES);
    put_number(database, process->ordinal);
    put_number(database, process->pid);
    put_number(database, process->started_unix_ns);
    put_number(database, summary->start_ns);
    put_number(database, event->time_ns);
    put_new(database, emit_text_or_null(summary->runtime));
    put_new(database, emit_text_or_null(summary->entry));
    put_new(database, emit_number_if(summary->detail_from_ns, summary->detail_from_ns));
    end_row(database);
    return REDUCE_MORE;
}

static bool execute(struct database *database, const char *sql)
{
    return database->status == SQLITE_OK &&
           note(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static bool create(struct database *database)
{
    struct buffer sql = {0};
    // The file of a failed export is discarded whole, so SQLite needs no journal to roll back with.
    buffer_append_text(&sql, "PRAGMA journal_mode = OFF; BEGIN;");
    sqlite_schema_append_tables(&sql);
    note(database, sqlite_file_open(database->job->output, &database->connection));
    execute(database, buffer_text(&sql));
    for (enum sqlite_table table = 0; table < TABLE_COUNT && !database->status; table++) {
        buffer_truncate(&sql, 0);
        sqlite_schema_append_insert(&sql, table);
        note(database, sqlite3_prepare_v2(database->connection, buffer_text(&sql), -1,
                                          &database->inserts[table], NULL));
    }
    note(database, sql.failed ? SQLITE_NOMEM : SQLITE_OK);
    buffer_free(&sql);
    return database->status == SQLITE_OK;
}

static void complete(struct database *database)
{
    const struct survey *survey = &database->job->view.survey;
    for (const struct warning *warning = survey->warnings; warning; warning = warning->next) {
        begin_row(database, TABLE_WARNINGS);
        put_new(database, emit_text(span_of(warning->text)));
        end_row(database);
    }
    execute(database, sqlite_schema_indexes);
    execute(database, "COMMIT");
}

static bool write_sqlite(struct export_job *job, struct error *error)
{
    if (!view_survey(&job->view, error))
        return false;
    struct database database = {.job = job};
    const struct reducer reducer = {
        .state = &database,
        .types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_COLLECTION) |
                 RECORDS_OF(RECORD_MEMORY),
        .take = take,
        .end_process = end_process,
    };
    emit_begin();
    bool was_read = !create(&database) || export_pass(job, &reducer, 1, CURSOR_KEEP_BODIES, error);
    if (was_read && database.status == SQLITE_OK)
        complete(&database);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        (void)sqlite3_finalize(database.inserts[i]);
    (void)sqlite3_close(database.connection);
    map_free(&database.stacks);
    if (!was_read || database.status == SQLITE_OK || job->output->failure)
        return was_read;
    return error_set(error,
                     "SQLite could not build %s: %s.\n"
                     "It sorts its indexes in $SQLITE_TMPDIR or /var/tmp; make room there.",
                     job->output->name, sqlite3_errstr(database.status));
}

const struct export_format export_sqlite = {
    .name = "sqlite",
    .summary = "a database of compilations, stacks and processes",
    .traits = EXPORT_IS_BINARY | EXPORT_NEEDS_FILE,
    .row_noun = "compilation",
    .write = write_sqlite,
};
