// Which pages of code a few long-lived dynamic methods keep from being given back.
#pragma once

#include "record/ledger.h"

enum {
    CODE_PAGE_BYTES = 4096
};

// Of one process. Zeroed memory is empty. Only pages with live code are kept.
struct pages {
    struct map by_number;
    struct map_slot latest; // a copy of the one last found; methods come in runs of addresses
};

struct pinning {
    uint64_t pages;
    uint64_t survivors;
    uint64_t live_bytes;
    uint64_t freed; // methods that shared those pages
};

void pages_free(struct pages *pages);
// Takes any record. False when memory runs out.
bool pages_apply(struct pages *pages, const struct record *record,
                 const struct ledger_clock *clock);

struct pinned_page {
    uint64_t creator; // of most of its survivors
    struct pinning pinning;
    const struct map_slot *slot;
};

// Iterates over the pinned pages, from a zeroed `page`.
bool pages_next_pinned(const struct pages *pages, const struct ledger_clock *clock,
                       struct pinned_page *page);
