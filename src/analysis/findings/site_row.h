// What one source line made in one process, and which kinds of finding hold for it. A row and its
// texts belong to the `struct findings` that made it.
#pragma once

#include "analysis/findings/advice.h"
#include "analysis/findings/copies.h"
#include "analysis/findings/footprint.h"
#include "analysis/findings/hard_methods.h"
#include "analysis/findings/harm.h"
#include "analysis/findings/ill_typed.h"
#include "analysis/findings/pages.h"
#include "analysis/findings/startup.h"
#include "analysis/findings/verdict.h"
#include "analysis/il/diagnosis.h"

enum {
    MOST_OTHER_SITES = 3
};

enum cpu_advice {
    CPU_LEAVE,
    CPU_CACHE,
    CPU_INTERPRET,
    CPU_ADVICE_KINDS
};

// What a site's code cost to run. Only a report fills this in.
struct site_cpu {
    bool is_known;     // the process was sampled
    uint64_t self_ns;  // in that code itself
    uint64_t total_ns; // also in what it called
    enum cpu_advice advice;
    size_t last_node; // that was added to `total_ns`
};

// A finding about a whole process, such as a slow start, gets a row of its own.
struct site_row {
    struct recorded_process process; // without its folder
    bool has_site;
    struct origin origin; // of the site's generators, it names the one that `verdict` is about
    bool has_caller;      // the row is only one caller's share of the site
    struct source_frame caller;
    // If the site is divided among its callers, their shares hold its findings. This is the
    // gravest.
    const struct site_row *gravest_share;
    struct creator_stats stats;
    uint64_t newest_example;
    uint64_t freed_example; // the largest method, or a freed one in its place
    uint64_t dropped_up_to; // the size cap may have dropped the compilations up to this id

    enum finding_kind kind; // the gravest of `kinds`, or FINDING_NONE
    unsigned kinds;         // the KIND_BIT of each that holds
    struct verdict verdict;
    struct harm harm;
    double rank;                        // set by findings_sort; the highest comes first
    const struct record_holder *holder; // of most of what the verdict counts, or NULL
    uint64_t retained_bytes;            // by all their holders
    bool has_walk;
    const struct advice *advice; // for its library, or NULL
    // Other sites whose findings have this one's cause, and so are not listed themselves.
    const struct site_row *other_sites[MOST_OTHER_SITES];
    size_t other_site_count; // may exceed what the array holds
    uint64_t other_emit_ns;  // at those sites
    bool is_within_other;
    uint64_t loader_key; // of the site whose load contexts its methods keep loaded, or 0
    // Of the process: how long and how it was recorded, and the first and last count of its
    // mappings.
    uint64_t recorded_ns;
    bool has_forced_collections;
    bool is_imported;
    struct record_memory first_count, last_count;
    bool knows_bodies;    // without hooks only the IL is compared, whose tokens may mean anything
    uint64_t collections; // the full collections of the process
    struct copy_marks straggler; // only for SUBJECT_STRAGGLER and SUBJECT_CONTEXTS
    struct pinning pinning;
    uint64_t page_bytes; // the size of the pages that `pinning` counts
    struct slow_start slow_start;
    struct hard_method slow, unoptimized;
    struct ill_typed ill_typed;
    struct site_cpu cpu;
    bool has_ended_abruptly; // the process crashed, or was killed
    bool is_of_plain_method; // the site is a method of a file, and generates nothing
    struct memory_growth other_memory;
    struct span stuck_finalizer; // its name, in the finding about it and in those that it explains

    // These two describe the first failed compilation, once failures_explain has run.
    struct span failed_name;
    struct diagnosis diagnosis; // its message is empty if the IL was not recorded
};

// Sets `kind` and `kinds` from the rest of the row.
void site_row_judge(struct site_row *row);
// Whether the row's gravest finding has the trait. False for a row without a finding.
bool site_row_is(const struct site_row *row, enum finding_trait trait);

// Whether the recording still holds the compilation, which is given by its id in the process.
static inline bool site_row_can_show(const struct site_row *row, uint64_t compilation)
{
    return compilation > row->dropped_up_to;
}

// A key for maps, which stays the same from review to review and is never 0. `origin` is NULL for
// an unknown creator.
uint64_t site_key_of(const struct origin *origin);
uint64_t site_row_key(const struct site_row *row);
// The compilation that best shows the row's finding, as an id of the recording; 0 if none does.
uint64_t site_row_example(const struct site_row *row);
