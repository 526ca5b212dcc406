// Writes one process as rows for the table `input` of fleet/local.sql.
//
// Totals and findings travel together in one row, which always covers the whole process. A later
// such row can therefore replace an earlier one, even if the selection, the dropped segments or the
// choice of sites changed in between.
#pragma once

#include "analysis/figures/totals.h"
#include "analysis/findings/findings.h"
#include "export/export.h"

#include <jansson.h>

struct clickhouse_sink {
    struct export_job *job;
    json_t *labels; // the fields that are added to process and compilation rows
    // Called after each row that was appended to the job's output.
    enum reduction (*row_done)(struct clickhouse_sink *sink);
};

// Set the first two and zero the rest.
struct clickhouse_rows {
    struct clickhouse_sink *sink;
    const struct survey *survey; // its last process is the one being read
    struct totals totals;
    struct findings findings;
    struct map collectible; // live module -> a buffer of its compilations' ids
    uint64_t sent_news;     // this and the next describe the last process row that was sent
    uint64_t sent_ns;
};

// NULL when memory runs out.
json_t *clickhouse_labels(const struct export_job *job);

// The reducer needs all of a process's records, and itself applies the job's selection of time.
struct reducer clickhouse_rows_reducer(struct clickhouse_rows *rows);
// Writes the row of a process that goes on, if there is news.
enum reduction clickhouse_rows_review(struct clickhouse_rows *rows, const struct event *event);
// Leaves `rows` ready for another process.
void clickhouse_rows_free(struct clickhouse_rows *rows);
