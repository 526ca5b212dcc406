// Recognises the methods of a regex by their names. That matters when strings are withheld, because
// their IL and machine code spell the pattern as numbers, and their names may hold it too. Any
// thread may call these.
#pragma once

#include "base/span.h"

// Whether RegexOptions.Compiled made the method, or [GeneratedRegex] wrote it.
bool name_is_of_regex(struct span name);

// With DOTNET_SYSTEM_TEXT_REGULAREXPRESSIONS_PATTERNINNAME=1, the runtime names a regex's methods
// as in Regex1_Scan_PATTERN. This returns the part of a name, or of a sentence that quotes one,
// that comes before the pattern. Nothing tells where a pattern ends, so the rest of a sentence is
// dropped too.
struct span text_before_pattern(struct span text);
