// Where a regex's pattern shows outside its own field. The page and the exports leave these out
// unless they were asked for strings.
#pragma once

#include "analysis/pass.h"

// Whether the compilation is of a regex, whose IL and machine code spell its pattern as numbers.
bool code_spells_pattern(const struct event *event);
// A switch of the runtime names a regex's methods as in Regex1_Scan_PATTERN.
struct span name_without_pattern(struct span name);
