// Costs by creator stack, for the page's flame graph.
#pragma once

#include "cli/html/html_page.h"

struct flame {
    struct page *page;
    json_t *rows;
    struct map stacks;   // of the process being read, by id plus one
    struct cost *folded; // by group: what has no stack in the page
};

// False when memory runs out. It must be closed either way.
bool flame_open(struct flame *flame, struct page *page);
void flame_close(struct flame *flame);
struct reducer flame_reducer(struct flame *flame);
json_t *flame_json(struct flame *flame);
