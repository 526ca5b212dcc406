// Packs the chosen compilations with their stacks and bodies, and sums the others by site.
#pragma once

#include "export/html/choice.h"

// Adds `folded` to the summary. Fails only for lack of memory.
bool page_add_rows(struct page *page, const struct choice *choice, struct error *error);
