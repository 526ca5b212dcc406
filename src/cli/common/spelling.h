// How far a mistyped word is from a known one.
#pragma once

#include "base/span.h"

// The characters to add, drop or replace, whatever their case; SIZE_MAX if `known` is very long.
size_t spelling_distance(struct span typed, struct span known);
