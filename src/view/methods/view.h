// Reads a recording for one audience. The exports, the page and `methods` make their passes through
// a view, whose reducers are only ever offered records that the audience may see.
//
// A view borrows its recording, and owns its survey and lifetimes. Reducers run on the thread that
// calls the pass.
#pragma once

#include "analysis/figures/lifetimes.h"
#include "view/methods/method_row.h"

// Set the first three and zero the rest.
struct view {
    const struct recording *recording;
    struct selection selection;
    enum audience audience;

    struct survey survey;       // filled by view_survey or view_read_first
    struct lifetimes lifetimes; // filled by view_survey or view_read_lifetimes

    // The rest is private: the compilation that a reducer is being offered.
    const struct event *recorded;
    struct method_row row;
    bool has_row;
};

void view_free(struct view *view);

// A first pass, which fills the survey and the lifetimes. Fails if there is nothing to read.
bool view_survey(struct view *view, struct error *error);
// Fills only the lifetimes, for a caller that has a survey from elsewhere.
bool view_read_lifetimes(struct view *view, struct error *error);

// A pass over the view's selection. The caller may change its selection before reading it.
struct pass view_pass(const struct view *view, const struct reducer *reducers, size_t count,
                      enum cursor_bodies bodies);
// Runs a first pass, which also fills the survey. Fails if there is nothing to read.
bool view_read_first(struct view *view, const struct pass *pass, struct error *error);
// Runs a later pass. Fails only for lack of memory.
bool view_read(struct view *view, const struct pass *pass, struct error *error);

// The row of the compilation that the calling reducer is being offered. It has a body only in a
// pass that keeps bodies, and lasts until the reducer returns. NULL when memory runs out.
const struct method_row *view_row(struct view *view);

// Stands between a reader and the reducers of an output. The two functions above that run a pass
// use one. Only a caller with a reader of its own, such as a tail, needs to make one.
struct view_filter {
    struct view *view;
    const struct reducer *reducers;
    size_t count;
};

struct reducer view_filter_reducer(struct view_filter *filter);
