// What a format of `export` is given, and what it must provide. A format reads the recording only
// through the job's view, which has already withheld what the audience may not see.
#pragma once

#include "export/output.h"
#include "view/methods/view.h"

#include <signal.h>

enum {
    EXPORT_MAX_LABELS = 16
};

enum export_weight {
    WEIGHT_COUNT,
    WEIGHT_TIME,
    WEIGHT_BYTES,
    WEIGHT_LIVE_BYTES,
    WEIGHT_CPU,
    WEIGHT_KINDS
};

// The name and the value are valid UTF-8 without control characters. The name is made of [a-z0-9_],
// and no two labels share one.
struct export_label {
    struct span name;
    struct span value;
};

struct export_job {
    struct view view;              // the caller prints the warnings of its survey, and frees it
    char *const *other_recordings; // the paths after the first, with EXPORT_JOINS_RECORDINGS
    size_t other_count;
    enum export_weight weight;
    struct export_label labels[EXPORT_MAX_LABELS];
    size_t label_count;
    bool follow;
    const volatile sig_atomic_t *stop; // set when a follower is asked to end

    struct output *output; // the caller finishes or discards it
    uint64_t rows;         // how many lines, samples or events were written
    // The start of a command that reads the file, or nothing. The caller frees it.
    struct buffer next_step;
};

enum export_trait {
    EXPORT_IS_BINARY = 1 << 0,
    EXPORT_NEEDS_FILE = 1 << 1,
    EXPORT_TAKES_WEIGHT = 1 << 2,
    EXPORT_TAKES_LABELS = 1 << 3,
    EXPORT_CAN_FOLLOW = 1 << 4,
    EXPORT_JOINS_RECORDINGS = 1 << 5,
    EXPORT_REPLACES = 1 << 6, // when it follows, it writes the file anew instead of adding to it
};

struct export_format {
    const char *name;
    const char *summary;  // for the help
    unsigned traits;      // of enum export_trait
    const char *row_noun; // what `rows` counts, in the singular
    // When the output fails, the format stops and returns true, because output_finish explains that
    // failure.
    bool (*write)(struct export_job *job, struct error *error);
};

// A later pass over the job's selection. Call view_survey first.
bool export_pass(struct export_job *job, const struct reducer *reducers, size_t count,
                 enum cursor_bodies bodies, struct error *error);
// For a reducer to return after it has appended a row to the output.
enum reduction export_row_done(struct export_job *job);
