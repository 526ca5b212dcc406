// The rows that jsonl, csv and sqlite share: those of `methods --json`, less what may be secret.
#pragma once

#include "export/export.h"

#include <jansson.h>

// The event is of a compilation, and `body` is its own, or NULL to leave the IL out. A new
// reference.
json_t *export_row(const struct export_job *job, const struct event *event,
                   const struct shared_body *body);

enum column_type {
    COLUMN_INTEGER,
    COLUMN_TEXT
};

// A field of a row, for the formats that cannot nest.
struct column {
    const char *name;
    enum column_type type;
    const char *in_creator; // the field of `creator` that it holds, or NULL
};

extern const struct column columns[];
extern const size_t column_count;

// Borrowed from the row. NULL only if memory ran out.
const json_t *column_value(const struct column *column, const json_t *row);
