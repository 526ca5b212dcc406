// How the filters of `methods`, `show` and `top` match what the user typed against a name.
#pragma once

#include "base/glob.h"

// `*` and `?` are the only wildcards, and the case of ASCII letters does not count. A pattern with
// a wildcard must match the whole name, and one without may match any part of it.
static inline bool pattern_matches(const char *pattern, struct span name)
{
    return glob_matches(span_of(pattern), name, GLOB_PLAIN_MATCHES_PART);
}
