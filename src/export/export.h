// What the formats of `export` share.
#pragma once

#include "analysis/figures/lifetimes.h"
#include "export/output.h"
#include "export/withholding.h"

#include <signal.h>

enum {
    EXPORT_MAX_LABELS = 16
};

enum export_weight {
    WEIGHT_COUNT,
    WEIGHT_TIME,
    WEIGHT_BYTES,
    WEIGHT_LIVE_BYTES,
    WEIGHT_KINDS
};

// Both are valid UTF-8 without control characters. The name is of [a-z0-9_], and is given once.
struct export_label {
    struct span name;
    struct span value;
};

struct export_job {
    const struct recording *recording;
    struct selection selection;
    bool with_strings; // string literals and regex patterns
    enum export_weight weight;
    struct export_label labels[EXPORT_MAX_LABELS];
    size_t label_count;
    bool follow;
    const volatile sig_atomic_t *stop; // set when a follower is asked to end

    struct output *output;      // the caller finishes or discards it
    struct survey survey;       // the caller prints its warnings, and frees it
    struct lifetimes lifetimes; // filled by export_survey; the caller frees it
    uint64_t rows;              // how many lines, samples or events were written
};

enum export_trait {
    EXPORT_IS_BINARY = 1 << 0,
    EXPORT_NEEDS_FILE = 1 << 1,
    EXPORT_TAKES_WEIGHT = 1 << 2,
    EXPORT_TAKES_LABELS = 1 << 3,
    EXPORT_CAN_FOLLOW = 1 << 4,
};

struct export_format {
    const char *name;
    unsigned traits;
    const char *row_noun; // what `rows` counts, in the singular
    // A failure of the output is not one of these: the format stops, and returns true.
    bool (*write)(struct export_job *job, struct error *error);
};

extern const struct export_format export_jsonl, export_csv, export_sqlite, export_pprof,
    export_folded, export_chrome, export_perfmap, export_clickhouse;

// A first pass, which fills the job's survey and lifetimes. Fails if there is nothing to read.
bool export_survey(struct export_job *job, struct error *error);
// A further pass over the job's selection.
bool export_pass(struct export_job *job, const struct reducer *reducers, size_t count,
                 enum cursor_bodies bodies, struct error *error);
// For a reducer to return after it has appended a row to the output.
enum reduction export_row_done(struct export_job *job);
