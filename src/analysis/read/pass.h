// One streaming pass over a recording, which feeds the selected records to reducers.
#pragma once

#include "analysis/common/selection.h"
#include "analysis/read/survey.h"
#include "analysis/source/sites.h"
#include "record/cursor.h"
#include "record/recording.h"

// Processes come one after the other. Nothing that an event points to outlasts the call, but for
// `process`, and the cursor's definitions until the next process begins.
struct event {
    const struct recorded_process *process;
    const struct cursor *cursor;
    struct sites *sites;
    const struct record *record;
    const struct record_image *image; // of a compilation or a module; NULL if unknown
    uint64_t time_ns;                 // from the start of the recording; a compilation's start
};

enum reduction {
    REDUCE_MORE,
    REDUCE_ENOUGH, // ends the pass
    REDUCE_OUT_OF_MEMORY
};

struct reducer {
    void *state;
    record_mask types; // RECORDS_OF each type that it takes; only records with a time are offered
    enum reduction (*take)(void *state, const struct event *event);
    // Optional. Called after each process's last record, with the time of that and no `record`.
    enum reduction (*end_process)(void *state, const struct event *event);
};

struct pass {
    const struct recording *recording;
    struct selection selection;
    enum cursor_bodies bodies;
    const struct reducer *reducers;
    size_t reducer_count; // at most 64
};

// Fills a zeroed `survey`, which the caller frees whatever happens. Fails only for lack of memory;
// survey_check says whether anything was read.
bool pass_run(const struct pass *pass, struct survey *survey, struct error *error);
// The same, for reducers that ask for the site of every creator. These are worked out on the way,
// which spares a second reading.
bool pass_run_with_sites(const struct pass *pass, struct survey *survey, struct error *error);
// Like pass_run, for a caller that has the survey of an earlier pass.
bool pass_run_again(const struct pass *pass, struct error *error);
// One step of a pass, for a caller with a cursor of its own. Fills in the event's time and image.
enum reduction pass_offer(const struct pass *pass, struct survey *survey,
                          struct process_summary *summary, struct event *event);
