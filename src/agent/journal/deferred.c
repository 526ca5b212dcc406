#include "agent/journal/deferred.h"

#include "agent/core/lock.h"

#include <stdlib.h>

// The journal writes one page at a time. All the pages together take 32 MiB, which holds more than
// a second of frees at their fastest.
enum {
    PAGE_RECORDS = 1024,
    MOST_PAGES = 512
};

struct small_record {
    enum record_type type;
    union small_fields {
        struct record_free free;
        struct record_collection collection;
        struct record_collected collected;
        struct record_memory memory;
    } fields;
};

struct page {
    struct page *next;
    size_t count;
    struct small_record records[PAGE_RECORDS];
};

static pthread_mutex_t pages_lock = PTHREAD_MUTEX_INITIALIZER;
static struct page *oldest, *newest;
static size_t page_count;
static uint64_t losses;

// Called under the lock.
static bool add_page(void)
{
    struct page *page = page_count < MOST_PAGES ? malloc(sizeof *page) : NULL;
    if (!page)
        return false;
    page->next = NULL;
    page->count = 0;
    *(newest ? &newest->next : &oldest) = page;
    newest = page;
    page_count++;
    return true;
}

void deferred_add(const struct record *record)
{
    lock(&pages_lock);
    if ((newest && newest->count < PAGE_RECORDS) || add_page()) {
        struct small_record *kept = &newest->records[newest->count++];
        kept->type = record->type;
        memcpy(&kept->fields, &record->free, sizeof kept->fields);
    } else {
        losses++;
    }
    unlock(&pages_lock);
}

static struct page *take_page(bool *has_more)
{
    lock(&pages_lock);
    struct page *page = oldest;
    if (page) {
        oldest = page->next;
        newest = oldest ? newest : NULL;
        page_count--;
    }
    *has_more = oldest != NULL;
    unlock(&pages_lock);
    return page;
}

bool deferred_take(struct buffer *batch)
{
    bool has_more = false;
    struct page *page = take_page(&has_more);
    if (!page)
        return false;
    struct record *records = buffer_extend(batch, page->count * sizeof *records);
    for (size_t i = 0; records && i < page->count; i++) {
        records[i].type = page->records[i].type;
        memcpy(&records[i].free, &page->records[i].fields, sizeof(union small_fields));
    }
    if (!records) {
        lock(&pages_lock);
        losses += page->count;
        unlock(&pages_lock);
    }
    free(page);
    return has_more;
}

uint64_t deferred_take_losses(void)
{
    lock(&pages_lock);
    uint64_t count = losses;
    losses = 0;
    unlock(&pages_lock);
    return count;
}

void deferred_forget(void)
{
    for (bool has_more = true; has_more;)
        free(take_page(&has_more));
    (void)deferred_take_losses();
}
