// The table of export formats, which the `export` command, its help and its errors read.
#pragma once

#include "export/export.h"

// Each NAME here is defined as `export_NAME` in a file of its own. The help lists them in this
// order.
#define EXPORT_FORMAT_ROWS(ROW) \
    ROW(jsonl)                  \
    ROW(csv)                    \
    ROW(sqlite)                 \
    ROW(pprof)                  \
    ROW(folded)                 \
    ROW(chrome)                 \
    ROW(perfmap)                \
    ROW(clickhouse)             \
    ROW(prometheus)             \
    ROW(mibc)                   \
    ROW(dll)

#define FORMAT_INDEX(name) EXPORT_INDEX_OF_##name,
enum {
    EXPORT_FORMAT_ROWS(FORMAT_INDEX) EXPORT_FORMAT_COUNT
};
#undef FORMAT_INDEX

extern const struct export_format *const export_formats[EXPORT_FORMAT_COUNT];

// Appends the names of the formats that have all the traits, as in "jsonl, csv or sqlite".
void export_formats_append_names(struct buffer *out, unsigned traits);
