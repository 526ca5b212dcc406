// Sums what each creator made into one row for each site and process, and judges the rows.
//
// The findings own their rows, which outlast the pass and the recording.
#pragma once

#include "analysis/findings/judging.h"

// Set `selection` and zero the rest.
struct findings {
    struct selection selection;
    struct site_rows rows;

    // The rest is about the process being read.
    const struct survey *survey;
    struct process_facts facts;
    // With --since, the dynamic methods that were selected and still live, so that frees of earlier
    // ones can be ignored. It maps each run of 64 ids to a bit for each id.
    struct map selected;
};

// `survey` is the one that the same reading fills. It tells the page size of each process.
struct reducer findings_reducer(struct findings *findings, const struct survey *survey);
void findings_free(struct findings *findings);
void findings_forget_rows(struct findings *findings);
// Replaces all rows with the sites of the process being read, as they stand at the event's time.
// False when memory runs out.
bool findings_review(struct findings *findings, const struct event *event);

size_t findings_row_count(const struct findings *findings);
struct site_row *findings_row(const struct findings *findings, size_t index);
// Puts the rows in order of falling time to emit and compile, and the findings in order of falling
// harm.
void findings_sort(struct findings *findings);
// Iterates, from position 0, over the findings. A site that is divided among its callers gives
// their shares. NULL at the end.
struct site_row *findings_next(const struct findings *findings, size_t *position);
