// Costs by creator stack, for the page's flame graph.
#pragma once

#include "export/html/page.h"

struct flame {
    struct page *page;
    json_t *rows;
    struct map stacks;   // the creators of the process being read, by stack id plus one
    struct cost *folded; // by group: the costs of the stacks that the page has no room for
};

// False when memory runs out. The flame must be closed either way.
bool flame_open(struct flame *flame, struct page *page);
void flame_close(struct flame *flame);
struct reducer flame_reducer(struct flame *flame);
json_t *flame_json(struct flame *flame);
