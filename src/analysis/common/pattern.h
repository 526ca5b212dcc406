// Patterns for names.
#pragma once

#include "base/span.h"

// '*' stands for any run of characters and '?' for one; nothing else is special, and the case of
// ASCII letters does not count. A pattern with a wildcard must match the whole name, and one
// without may match any part.
bool pattern_matches(const char *pattern, struct span name);
