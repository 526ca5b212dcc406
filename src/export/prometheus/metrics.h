// The latest figures of each process, and their sums in Prometheus's text format. A site keeps the
// label that it once got, so that its counters never fall. Zeroed memory is an empty set.
#pragma once

#include "analysis/figures/totals.h"
#include "analysis/findings/findings.h"
#include "export/export.h"

enum {
    METRICS_PLAIN_SITES = 100,
    METRICS_MOST_SITES = 200 // those past the plain ones must have a finding
};

struct metrics {
    struct map processes;
    struct buffer sites[METRICS_MOST_SITES]; // the values of the label, escaped
    struct map site_places;                  // by the hash of the value: its index
    size_t site_count;
};

void metrics_free(struct metrics *metrics);
// Replaces the figures of the process. One that is gone adds only to the counters. False when
// memory runs out.
bool metrics_update(struct metrics *metrics, const struct recorded_process *process,
                    const struct totals *totals, struct findings *findings, bool is_gone);
// Appends every series to the job's output, and sets the job's rows to their number.
void metrics_write(const struct metrics *metrics, struct export_job *job);
