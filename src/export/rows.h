// The rows that jsonl, csv and sqlite share: those of `methods --json`, less what may be secret.
#pragma once

#include "export/export.h"

#include <jansson.h>

// The event is of a compilation. A new reference.
json_t *export_row(const struct export_job *job, const struct event *event);
// Whether the IL of the event's compilation may be written.
bool export_shows_il(const struct export_job *job, const struct event *event);
// The methods that a body calls, as body_uses_json gives them.
json_t *export_calls(const struct export_job *job, const struct record_body *body);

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
