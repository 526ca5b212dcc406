// What `top` watches: the attachment to a process, the recording that the attachment fills, and the
// follower that reads the recording. A review works out the figures that are shown, once in each
// interval. The watch borrows its request, and is for the main thread.
#pragma once

#include "analysis/report/follower.h"
#include "cli/attachment/attachment.h"
#include "cli/common/output_folder.h"

struct watch_request {
    const char *target;
    const char *output; // NULL for a temporary recording
    struct selection selection;
    uint64_t interval_ns;
    uint64_t duration_ns; // 0 for no end
    bool forces_collections;
};

struct watch {
    const struct watch_request *request;
    struct target target;
    struct output_folder folder;
    char temporary[PATH_MAX]; // the folder to remove, or empty
    struct attachment *attachment;
    struct follower follower;
    enum attachment_state state;
    struct error breakage; // why the state is ATTACHMENT_BROKEN
    uint64_t start_ns;     // these two are on CLOCK_MONOTONIC
    uint64_t next_review_ns;
};

// Catches the signals that end a command. The watch must not move, and must be closed even after a
// failure.
bool watch_open(struct watch *watch, const struct watch_request *request, struct error *error);
// Ends the recording and reads the rest of it. With --gc it first forces the collections that tell
// a leak from churn, but only if the result will be shown (`is_seen`) or the recording is kept.
bool watch_finish(struct watch *watch, bool is_seen, struct error *error);
void watch_close(struct watch *watch);

// Copies and reads what is new. It fails only for lack of memory. If the process has ended or the
// connection broke, that shows in `state`.
bool watch_pump(struct watch *watch, struct error *error);
bool watch_review(struct watch *watch, struct error *error);
bool watch_review_is_due(const struct watch *watch);
// True once the duration has passed, or a signal has asked for the end.
bool watch_is_over(const struct watch *watch);
// How long the caller may sleep before it pumps again.
int watch_sleep_ms(const struct watch *watch);

// The time from the start of the watch to the last review.
uint64_t watch_elapsed_ns(const struct watch *watch);
// Sentences for the user, not yet escaped. NULL past the last.
const char *watch_warning(const struct watch *watch, size_t index);
