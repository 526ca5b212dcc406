// Folds the findings that have one cause into the gravest of them. It keeps no state.
#pragma once

#include "analysis/findings/site_row.h"

// Takes the rows of one process that have a finding. Sets `is_within_other` on each that another
// stands for, and lists it there. False when memory runs out.
bool causes_fold(struct site_row *const *rows, size_t count);
