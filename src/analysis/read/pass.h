// A pass reads a recording once, from start to end, and offers each selected record to reducers. A
// reducer is a callback with some state, which folds the records that it takes into a small result,
// such as a sum. So memory does not grow with the recording, and one pass serves many results.
//
// A pass borrows all that it is given. It calls the reducers on the calling thread, in the order in
// which they are listed.
#pragma once

#include "analysis/common/selection.h"
#include "analysis/read/survey.h"
#include "analysis/source/sites.h"
#include "record/cursor.h"
#include "record/recording.h"

// A record with its context, as a reducer gets it. Processes are read one after the other.
// `process` lasts as long as the recording, and the cursor's definitions, such as `image`, until
// the next process begins. A reducer must copy anything else that it wants to keep.
struct event {
    const struct recorded_process *process;
    const struct cursor *cursor;
    struct sites *sites;
    const struct record *record;
    const struct record_image *image; // of a compilation or a module; NULL if unknown
    uint64_t time_ns; // from the start of the recording; for a compilation, its start
};

enum reduction {
    REDUCE_MORE,
    REDUCE_ENOUGH, // ends the pass
    REDUCE_OUT_OF_MEMORY
};

struct reducer {
    void *state;
    record_mask types; // the types that it takes; only bodies and types with a time are offered
    enum reduction (*take)(void *state, const struct event *event);
    // Optional. Called after the last record of each process, with an event that has no `record`
    // and whose time is the end of the process's records.
    enum reduction (*end_process)(void *state, const struct event *event);
};

struct pass {
    const struct recording *recording;
    struct selection selection;
    enum cursor_bodies bodies;
    const struct reducer *reducers;
    size_t reducer_count; // at most 64
};

// Runs the pass and fills in `survey`, which must be zeroed. The caller frees the survey even after
// a failure. This fails only for lack of memory; survey_check tells whether anything was read.
bool pass_run(const struct pass *pass, struct survey *survey, struct error *error);
// Like pass_run, for reducers that ask for the site of every creator. The sites are worked out as
// the records go by, which saves reading the records a second time.
bool pass_run_with_sites(const struct pass *pass, struct survey *survey, struct error *error);
// Like pass_run, but discards the survey. This is for a caller that has one from an earlier pass.
bool pass_run_again(const struct pass *pass, struct error *error);
// Handles one record as a pass would, for a caller with a cursor of its own. It fills in the
// event's time and image, updates the survey, and offers the event to the reducers if it is
// selected.
enum reduction pass_offer(const struct pass *pass, struct survey *survey,
                          struct process_summary *summary, struct event *event);
