// Packs the chosen compilations with their stacks and bodies, and sums the others by site.
#pragma once

#include "cli/html/html_choice.h"

// Adds `folded` to the summary. Fails only for lack of memory.
bool page_add_rows(struct page *page, const struct choice *choice,
                   const struct recording *recording, struct error *error);
