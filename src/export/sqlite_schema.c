#include "export/sqlite_schema.h"

#include "view/methods/columns.h"

static const struct {
    const char *name;
    const char *columns; // each begins with a newline, and commas separate them
    const char *key;
} tables[TABLE_COUNT] = {
    [TABLE_METHODS] = {"methods",
                       "\n  process INTEGER,\n  creator_stack INTEGER,"
                       "\n  jit_stack INTEGER",
                       "id"},
    [TABLE_FRAMES] = {"frames",
                      "\n  stack INTEGER,\n  depth INTEGER,\n  method TEXT,\n  module TEXT,"
                      "\n  file TEXT,\n  line INTEGER,\n  is_mine INTEGER,\n  is_inferred INTEGER",
                      "stack, depth"},
    [TABLE_BODIES] = {"bodies", "\n  body TEXT,\n  il BLOB", "body"},
    [TABLE_CALLS] = {"calls", "\n  body TEXT,\n  callee TEXT", "body, callee"},
    [TABLE_STRINGS] = {"strings", "\n  body TEXT,\n  string TEXT", "body, string"},
    [TABLE_COLLECTIONS] = {"collections",
                           "\n  process INTEGER,\n  time_ns INTEGER,"
                           "\n  generation INTEGER,\n  induced INTEGER",
                           NULL},
    [TABLE_MEMORY] = {"memory",
                      "\n  process INTEGER,\n  time_ns INTEGER,\n  resident_bytes INTEGER", NULL},
    [TABLE_PROCESSES] = {"processes",
                         "\n  process INTEGER,\n  pid INTEGER,\n  started_unix_ns INTEGER,"
                         "\n  start_ns INTEGER,\n  end_ns INTEGER,\n  runtime TEXT,"
                         "\n  entry TEXT,\n  detail_from_ns INTEGER",
                         "process"},
    [TABLE_WARNINGS] = {"warnings", "\n  warning TEXT", NULL},
};

const char sqlite_schema_indexes[] =
    "CREATE INDEX methods_by_name ON methods (name);"
    "CREATE INDEX methods_by_start ON methods (start_ns);"
    "CREATE INDEX methods_by_site ON methods (creator_method, creator_line)"
    " WHERE creator_method IS NOT NULL;"
    "CREATE INDEX methods_by_body ON methods (body) WHERE body IS NOT NULL;"
    "CREATE INDEX calls_by_callee ON calls (callee);";

static bool has_column(enum sqlite_table table, const struct column *column)
{
    return table == TABLE_METHODS && column->traits & COLUMN_IN_TABLES;
}

void sqlite_schema_append_tables(struct buffer *sql)
{
    buffer_append_text(sql, "PRAGMA user_version = 1;");
    for (enum sqlite_table table = 0; table < TABLE_COUNT; table++) {
        buffer_printf(sql, "CREATE TABLE %s (", tables[table].name);
        for (size_t i = 0; i < column_count; i++)
            if (has_column(table, &columns[i]))
                buffer_printf(sql, "\n  %s %s,", columns[i].name,
                              columns[i].type == COLUMN_TEXT ? "TEXT" : "INTEGER");
        buffer_append_text(sql, tables[table].columns);
        if (tables[table].key)
            buffer_printf(sql, ",\n  PRIMARY KEY (%s)", tables[table].key);
        buffer_append_text(sql, "\n);");
    }
}

void sqlite_schema_append_insert(struct buffer *sql, enum sqlite_table table)
{
    buffer_printf(sql, "INSERT OR IGNORE INTO %s VALUES (?", tables[table].name);
    for (size_t i = 0; i < column_count; i++)
        if (has_column(table, &columns[i]))
            buffer_append_text(sql, ",?");
    for (const char *at = tables[table].columns; (at = strchr(at, ',')); at++)
        buffer_append_text(sql, ",?");
    buffer_append_text(sql, ")");
}
