// Folds the findings that have one cause into the gravest of them. It keeps no state.
#pragma once

#include "analysis/findings/site_row.h"

// Takes all rows of one process. A method that emits types at the start on several lines gets one
// finding, which counts them all.
void causes_gather_emitting(struct site_row *const *rows, size_t count);
// Takes the rows of one process that have a finding. Sets `is_within_other` on each that another
// stands for, and lists it there. False when memory runs out.
bool causes_fold(struct site_row *const *rows, size_t count);
