// The tables of an exported database, which docs/export.md describes.
#pragma once

#include "base/buffer.h"

enum sqlite_table {
    TABLE_METHODS,
    TABLE_FRAMES,
    TABLE_BODIES,
    TABLE_CALLS,
    TABLE_STRINGS,
    TABLE_COLLECTIONS,
    TABLE_MEMORY,
    TABLE_PROCESSES,
    TABLE_WARNINGS,
    TABLE_COUNT
};

// `methods` has the columns of view/methods/columns.h, and then `process`, `creator_stack` and
// `jit_stack`.
void sqlite_schema_append_tables(struct buffer *sql);
// A statement that takes a parameter for each column, and ignores a row whose key is there.
void sqlite_schema_append_insert(struct buffer *sql, enum sqlite_table table);
// Run these last, since an index is quicker to build once the rows are there.
extern const char sqlite_schema_indexes[];
