// Reads the tables and heaps of a module or of a portable PDB (ECMA-335 II.24) in place.
//
// Rows are addressed by token. A row, column or heap entry that does not exist reads as 0 or empty.
// Nothing is copied, so the bytes must outlive the tables and every span that they return. Once the
// tables are open, several threads may read them.
#pragma once

#include "base/span.h"
#include "metadata/schema.h"

struct table {
    const uint8_t *rows;
    uint32_t row_count;
    uint8_t column_count;
    uint8_t offsets[SCHEMA_MAX_COLUMNS + 1]; // of each column, then of the next row
    bool sorted;
};

struct tables {
    struct span strings;
    struct span user_strings;
    struct span blobs;
    struct span guids;
    struct span pdb_id; // 20 bytes in a portable PDB, otherwise empty
    struct table table[TABLE_COUNT];
};

// `root` starts with "BSJB". After a failure the tables are empty.
bool tables_open(struct tables *tables, struct span root);

uint32_t tables_row_count(const struct tables *tables, enum table_id table);
bool tables_has(const struct tables *tables, uint32_t token);

uint32_t tables_cell(const struct tables *tables, uint32_t token, unsigned column);
// The token that an index or a coded index refers to.
uint32_t tables_reference(const struct tables *tables, uint32_t token, unsigned column);
// These give a NULL `data` for a cell that points outside its heap.
struct span tables_string(const struct tables *tables, uint32_t token, unsigned column);
struct span tables_blob(const struct tables *tables, uint32_t token, unsigned column);
struct span tables_guid(const struct tables *tables, uint32_t token, unsigned column);
// The UTF-16 code units, unaligned, of a string literal.
struct span tables_user_string(const struct tables *tables, uint32_t token);

// The first row after the token `after` (0 to begin) whose `column` refers to `target`, or 0.
// `column` must be the table's key: the search is binary unless the table is marked unsorted.
uint32_t tables_find(const struct tables *tables, enum table_id table, unsigned column,
                     uint32_t target, uint32_t after);

// The TypeDef that declares a MethodDef or a Field, or 0.
uint32_t tables_owner(const struct tables *tables, uint32_t member);
