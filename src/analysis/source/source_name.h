// Undoes the C# compiler's names for async methods, iterators, lambdas and local functions.
#pragma once

#include "base/buffer.h"

// "Shop.<>c.<Buy>b__0_0" becomes "Shop.Buy (lambda)". Type arguments are dropped, since every
// instantiation has the same source.
void source_name_append(struct buffer *out, struct span name);
