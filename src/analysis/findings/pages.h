// Finds the pages of code that a few long-lived dynamic methods pin: most of such a page was freed,
// but the runtime cannot give it back.
#pragma once

#include "record/ledger.h"

// The pages of one process that hold live code. Zeroed memory is empty.
struct pages {
    unsigned size_bits; // the logarithm of the page size; 0 until pages_set_size
    struct map by_number;
    struct map_slot latest; // the page last found, since the next method mostly lies in it too
};

struct pinning {
    uint64_t pages;
    uint64_t survivors;
    uint64_t live_bytes;
    uint64_t freed; // methods that shared those pages
};

void pages_free(struct pages *pages);
// Call it before the first record, and again after pages_free. `page_bytes` is the recorded
// process's, or 0 if its process record is missing.
void pages_set_size(struct pages *pages, uint64_t page_bytes);
uint64_t pages_page_bytes(const struct pages *pages);
// Takes any record. False when memory runs out.
bool pages_apply(struct pages *pages, const struct record *record,
                 const struct ledger_clock *clock);

struct pinned_page {
    uint64_t creator; // the one that made most of the page's survivors
    struct pinning pinning;
    const struct map_slot *slot;
};

// Iterates over the pinned pages, from a zeroed `page`.
bool pages_next_pinned(const struct pages *pages, const struct ledger_clock *clock,
                       struct pinned_page *page);
