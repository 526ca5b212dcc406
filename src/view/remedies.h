// The causes of compiling and of poor code, and their remedies, in words. The texts are constant.
#pragma once

#include "record/records.h"

// Such as "generic instantiations".
const char *reason_phrase(enum compilation_reason reason);
// Whole sentences. `features` are those of the process.
const char *reason_remedy(enum compilation_reason reason, uint64_t features);
// Whether that remedy precompiles such methods, and so can save up to all their blocking time.
bool reason_is_curable(enum compilation_reason reason);

// Completes a sentence about a method, such as "was too large to optimise".
const char *hindrance_cause(enum hindrance hindrance);
// Whole sentences.
const char *hindrance_remedy(enum hindrance hindrance);
