// What the parts of the HTML report share while they fill the page's packs. report.c owns the page.
#pragma once

#include "export/html/pack.h"
#include "view/methods/view.h"
#include "view/report/report.h"

// The most that each pack may hold, in deflated bytes. Together with the summary, and in base64,
// they keep the page below 10 MB.
enum {
    HTML_ROW_BYTES = 3000000,
    HTML_STACK_BYTES = 1000000,
    HTML_BODY_BYTES = 1600000,
};

// The page sorts compilations into groups. A site's group is its place in the list of sites, and
// these two groups follow the last site.
enum {
    GROUP_OTHER_SITES,
    GROUP_ORDINARY,
    GROUPS_BESIDE_SITES
};

struct page {
    const struct report *report;
    struct view view;
    json_t *summary;
    struct pack rows, stacks, bodies;
    size_t site_count;
    struct map groups;   // a hash of a process and a site -> its group
    struct map examples; // the ids that findings name
    struct map lines;    // a hash of a frame or of a stack's id -> its line in `stacks`
};

// Fills `summary`, `site_count`, `groups` and `examples`. False when memory runs out.
bool page_summarize(struct page *page, struct span selection_options);
// The group of the event's compilation.
size_t page_group(const struct page *page, const struct event *event);
// The number of the stack's line in `stacks`. A new stack is added only while that pack is below
// `most_bytes`. Gives JSON's null if there is no stack, and JSON's false if it was left out.
json_t *page_stack(struct page *page, const struct event *event, uint64_t stack, size_t most_bytes);
