#include "analysis/findings/pages.h"

#include "analysis/findings/verdict.h"

#include <stdlib.h>

enum {
    LEAST_SIZE_BITS = 12, // no supported system has pages below 4 KiB
    COHORTS = 8,
    FREED_PER_SURVIVOR = 3
};

// The live methods of one creator and one epoch.
struct cohort {
    uint64_t creator;
    uint32_t epoch;
    uint32_t count;
};

// A method belongs to the page in which it starts.
struct page {
    uint64_t live; // can exceed the sum of the cohorts, when a method found none free
    uint64_t live_bytes;
    uint64_t freed;
    uint64_t greatest_freed_age;
    struct cohort cohorts[COHORTS];
};

void pages_free(struct pages *pages)
{
    map_free_with_values(&pages->by_number);
    *pages = (struct pages){0};
}

void pages_set_size(struct pages *pages, uint64_t page_bytes)
{
    pages->size_bits = LEAST_SIZE_BITS;
    while (page_bytes >> pages->size_bits > 1)
        pages->size_bits++;
}

uint64_t pages_page_bytes(const struct pages *pages)
{
    return UINT64_C(1) << pages->size_bits;
}

static uint64_t key_of(const struct pages *pages, uint64_t address)
{
    return (address >> pages->size_bits) + 1;
}

static struct page *find_page(struct pages *pages, uint64_t address)
{
    uint64_t key = key_of(pages, address);
    if (pages->latest.key != key || !pages->latest.pointer)
        pages->latest = (struct map_slot){.key = key, .pointer = map_get(&pages->by_number, key)};
    return pages->latest.pointer;
}

static struct cohort *find_cohort(struct page *page, uint64_t creator, uint64_t epoch)
{
    for (struct cohort *each = page->cohorts; each < page->cohorts + COHORTS; each++)
        if (each->count && each->creator == creator && each->epoch == epoch)
            return each;
    return NULL;
}

static bool add_method(struct pages *pages, const struct record_compilation *method)
{
    struct page *page = find_page(pages, method->address);
    if (!page) {
        page = calloc(1, sizeof *page);
        if (!page || !map_put(&pages->by_number, key_of(pages, method->address), page)) {
            free(page);
            return false;
        }
    }
    page->live++;
    page->live_bytes += method->code_bytes;
    struct cohort *cohort = find_cohort(page, method->creator, method->epoch);
    for (size_t i = 0; i < COHORTS && !cohort; i++)
        if (!page->cohorts[i].count)
            cohort = &page->cohorts[i];
    if (cohort)
        *cohort = (struct cohort){method->creator, (uint32_t)method->epoch, cohort->count + 1};
    return true;
}

static void remove_method(struct pages *pages, const struct record_free *freed,
                          uint64_t ended_epoch)
{
    struct page *page = find_page(pages, freed->address);
    if (!page)
        return;
    if (!--page->live) {
        free(map_remove(&pages->by_number, key_of(pages, freed->address)));
        pages->latest.pointer = NULL;
        return;
    }
    page->freed++;
    page->live_bytes -= freed->code_bytes < page->live_bytes ? freed->code_bytes : page->live_bytes;
    if (ended_epoch > freed->epoch + page->greatest_freed_age)
        page->greatest_freed_age = ended_epoch - freed->epoch;
    struct cohort *cohort = find_cohort(page, freed->creator, freed->epoch);
    if (cohort)
        cohort->count--;
}

bool pages_apply(struct pages *pages, const struct record *record, const struct ledger_clock *clock)
{
    if (record->type == RECORD_FREE && record->free.kind == KIND_DYNAMIC)
        remove_method(pages, &record->free, clock->ended_epoch);
    if (record->type != RECORD_COMPILATION)
        return true;
    const struct record_compilation *method = &record->compilation;
    return method->kind != KIND_DYNAMIC || !method->address || add_method(pages, method);
}

// The largest cohort, if every live method of the page is old enough to count as a survivor.
// Otherwise NULL.
static const struct cohort *chief_survivors(const struct page *page,
                                            const struct ledger_clock *clock)
{
    uint64_t age = verdict_survivor_age(page->greatest_freed_age, clock);
    uint64_t survivors = 0;
    const struct cohort *chief = page->cohorts;
    for (const struct cohort *each = page->cohorts; each < page->cohorts + COHORTS; each++) {
        if (each->epoch + age <= clock->ended_epoch)
            survivors += each->count;
        if (each->count > chief->count)
            chief = each;
    }
    return survivors == page->live ? chief : NULL;
}

bool pages_next_pinned(const struct pages *pages, const struct ledger_clock *clock,
                       struct pinned_page *pinned)
{
    while ((pinned->slot = map_next(&pages->by_number, pinned->slot))) {
        const struct page *page = pinned->slot->pointer;
        // Freed space is used again, so a page can be full although much was freed in it.
        bool is_sparse = page->freed >= FREED_PER_SURVIVOR * page->live &&
                         page->live_bytes < pages_page_bytes(pages) / 2;
        const struct cohort *chief = is_sparse ? chief_survivors(page, clock) : NULL;
        if (chief) {
            pinned->creator = chief->creator;
            pinned->pinning = (struct pinning){1, page->live, page->live_bytes, page->freed};
            return true;
        }
    }
    return false;
}
