// Marks the compilations that bear a method's token, but are not that method as its IL was written:
// the variants of an async method, and a P/Invoke that the runtime compiles as itself.
#pragma once

#include "agent/core/feature.h"

extern const struct feature thunks_feature;
