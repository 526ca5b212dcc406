// Chooses the compilations that the page lists, in memory that does not grow with the recording.
#pragma once

#include "export/html/page.h"

// Why a compilation is kept, the best reason first.
enum merit {
    MERIT_EXAMPLE,
    MERIT_FAILED,
    MERIT_OF_SITE,
    MERIT_SLOW,
    MERIT_LARGE,
    MERIT_SAMPLE,
    MERIT_COUNT
};

enum chosen {
    CHOSEN_NOT,
    CHOSEN_ROW,
    CHOSEN_WITH_BODY,
    CHOSEN_EXAMPLE // with its body, and first in line for any room
};

struct shortlist {
    struct buffer candidates;
    uint64_t worst_rank; // a candidate that ranks worse than this is not kept
};

struct choice {
    const struct page *page;
    struct shortlist lists[MERIT_COUNT];
    struct group_counts *seen;
    struct buffer names; // a sample of names, to learn how well they deflate
    struct map chosen;   // an id of the recording -> its enum chosen
};

// These two are false when memory runs out. The choice must be closed either way.
bool choice_open(struct choice *choice, const struct page *page);
bool choice_conclude(struct choice *choice);
void choice_close(struct choice *choice);
struct reducer choice_reducer(struct choice *choice);
enum chosen choice_of(const struct choice *choice, const struct event *event);
