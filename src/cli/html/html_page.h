// What the parts of `report --html` share while they fill the page's packs.
#pragma once

#include "analysis/figures/lifetimes.h"
#include "cli/html/html_pack.h"
#include "cli/report/report_forms.h"

// Deflated bytes. With the summary's lists, and in base64, they stay below 10 MB.
enum {
    HTML_ROW_BYTES = 3000000,
    HTML_STACK_BYTES = 1000000,
    HTML_BODY_BYTES = 1600000,
};

// The page numbers sites by their place in its list. These two follow the last.
enum {
    GROUP_OTHER_SITES,
    GROUP_ORDINARY,
    GROUPS_BESIDE_SITES
};

struct page {
    const struct report *report;
    bool with_strings;
    struct lifetimes lifetimes;
    json_t *summary;
    struct pack rows, stacks, bodies;
    size_t site_count;
    struct map groups;   // by process and site
    struct map examples; // the ids that findings name
    struct map lines;    // in `stacks`, by a hash of the frame or the stack's id
};

// Fills `summary`, `site_count`, `groups` and `examples`. False when memory runs out.
bool page_summarize(struct page *page);
// The site of the event's compilation, or `site_count` plus a GROUP_.
size_t page_group(const struct page *page, const struct event *event);
// The stack's line in `stacks`, to which it is added if that is below `most_bytes`. Null for no
// stack, and false for one that was left out.
json_t *page_stack(struct page *page, const struct event *event, uint64_t stack, size_t most_bytes);
