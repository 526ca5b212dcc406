// The sites of every process, and what is wrong at them.
#pragma once

#include "analysis/findings/copies.h"
#include "analysis/findings/pages.h"
#include "analysis/findings/startup.h"
#include "analysis/findings/verdict.h"
#include "analysis/il/diagnosis.h"

// What one source line made in one process. A slow start is a row of its own, without a site.
struct site_row {
    struct recorded_process process; // without its folder
    bool has_site;
    struct origin origin; // the generator is the one that made most
    struct creator_stats stats;
    uint64_t newest_example;
    uint64_t dropped_up_to; // the rows of compilations up to this id may be gone

    enum finding_kind kind; // the gravest of `kinds`
    unsigned kinds;         // the KIND_BIT of each that holds
    struct verdict verdict;
    uint64_t collections; // full ones, in its process
    struct oddity oddity; // of a straggler
    struct pinning pinning;
    struct slow_start slow_start;

    // Of the first failed compilation; see failures.h.
    struct span failed_name;
    struct diagnosis diagnosis; // its message is empty if the IL was not recorded
};

// Zeroed memory but for `selection` is empty.
struct findings {
    struct selection selection;
    struct buffer rows; // pointers into the arena
    struct arena arena;
    unsigned kinds; // of any row

    // Of the process being read.
    struct ledger ledger;
    struct pages pages;
    struct copies copies;
    struct startup startup;
    uint64_t dropped_up_to;
    struct map selected; // with --since: runs of 64 ids -> a bit for each selected one that lives
};

struct reducer findings_reducer(struct findings *findings);
void findings_free(struct findings *findings);
// Replaces all rows with the sites of the process being read, as they stand at the event's time.
// False when memory runs out.
bool findings_review(struct findings *findings, const struct event *event);

size_t findings_row_count(const struct findings *findings);
struct site_row *findings_row(const struct findings *findings, size_t index);
// Puts the rows in order of falling JIT time.
void findings_sort(struct findings *findings);
// Iterates, from position 0, over the rows that have a finding: the gravest kind first, and within
// a kind in the rows' order. NULL at the end.
const struct site_row *findings_next(const struct findings *findings, size_t *position);

static inline bool site_row_can_show(const struct site_row *row, uint64_t compilation)
{
    return compilation > row->dropped_up_to;
}

// The same for one site from review to review, and never 0.
uint64_t site_row_key(const struct site_row *row);
// The compilation that best shows the row's finding, as an id of the recording; 0 if none does.
uint64_t site_row_example(const struct site_row *row);
