// The table of a compilation's columns. `methods --json`, `show --json`, the page, and the jsonl,
// CSV, SQLite and ClickHouse exports all read it, so a new column is one row with its getter.
#pragma once

#include "view/methods/method_row.h"

enum column_type {
    COLUMN_INTEGER,
    COLUMN_BOOLEAN, // 0 or 1 where a format has no such type
    COLUMN_TEXT,
    COLUMN_OBJECT // only for outputs that can nest
};

enum column_trait {
    COLUMN_IN_JSON = 1 << 0,   // `methods --json`, `show --json` and jsonl
    COLUMN_IN_TABLES = 1 << 1, // CSV and SQLite
    COLUMN_ON_PAGE = 1 << 2,
    COLUMN_IS_SECRET = 1 << 3, // null for the public, whatever the getter gives
    COLUMN_IS_NAME = 1 << 4,   // text that the program chose, which may be empty or very long
};

struct column {
    const char *name;
    enum column_type type;
    json_t *(*get)(const struct method_row *row); // call column_value instead
    unsigned traits;
    // Its place, from 1, among the fields of a ClickHouse row; 0 if the fleet does not take it. The
    // tables of fleet/*.sql need a column of that name too.
    unsigned fleet_place;
    const char *fleet_name; // NULL if the fleet uses `name`
};

extern const struct column columns[];
extern const size_t column_count;

// The columns that have a `fleet_place`, in that order, and then NULL. The list is made on the
// first call, without a lock.
const struct column *const *columns_of_fleet(void);

// JSON's null if the value is unknown or withheld. NULL only when memory runs out.
json_t *column_value(const struct column *column, const struct method_row *row);
// An object of the columns that have COLUMN_IN_JSON.
json_t *columns_json(const struct method_row *row);
