// Follows one process while it is being recorded, for `top`. It uses the reducers of a report, and
// judges the sites afresh at each review.
#pragma once

#include "analysis/figures/collections.h"
#include "analysis/figures/phases.h"
#include "analysis/figures/totals.h"
#include "analysis/findings/findings.h"
#include "analysis/read/process_reader.h"

// Rates per second, between the last two reviews.
struct pace {
    double compilations;
    double jit_ns;
};

// The figures as of the last review. Records that are read later do not change them.
struct review {
    uint64_t time_ns;     // as the caller of follower_review gave it
    uint64_t interval_ns; // since the review before; 0 for the first
    struct cost cost;
    struct pace pace;
    uint64_t live_methods; // generated ones
    uint64_t live_code_bytes;
    uint64_t resident_bytes; // 0 if unknown
    struct collections collections;
    struct process_phases phases;
    double background_share; // of a processor, since the review before
    struct map by_site;      // site_row_key -> the site's cost and pace
};

struct follower {
    struct review review;
    struct findings findings; // its rows are those of the review, by falling JIT time
    struct process_reader reader;
    struct survey health; // only warnings: what is missing from the records, as of the review
    struct recording recording;

    struct totals totals;
    struct collections collections;
    uint64_t resident_bytes;
    struct phases phases;
    struct reducer reducers[5];
};

// Follows the recording's newest process. The follower must not move, and must be closed even after
// a failure; zeroed memory is safe to close.
bool follower_open(struct follower *follower, const char *recording,
                   const struct selection *selection, struct error *error);
void follower_close(struct follower *follower);

// These two fail only for lack of memory.

// Reads what has been written since the last call.
bool follower_read(struct follower *follower, struct error *error);
// Judges every site afresh. Earlier rows are freed.
bool follower_review(struct follower *follower, uint64_t time_ns, struct error *error);

// The time of the latest record that was read.
uint64_t follower_reached_unix_ns(const struct follower *follower);
struct pace follower_pace(const struct follower *follower, const struct site_row *row);
