// Measures how far a mistyped word is from a known one, for "Did you mean" hints. It keeps no
// state.
#pragma once

#include "base/span.h"

// The Levenshtein distance: how many characters must be added, dropped or replaced. Letter case is
// ignored. Returns SIZE_MAX if `known` is very long.
size_t spelling_distance(struct span typed, struct span known);
