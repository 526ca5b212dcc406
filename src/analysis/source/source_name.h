// Turns the names that the C# compiler gives to async methods, iterators, lambdas and local
// functions back into names from the source.
#pragma once

#include "base/buffer.h"

// Appends the source's name for a method: "Shop.<>c.<Buy>b__0_0" becomes "Shop.Buy (lambda)". Type
// arguments are dropped, because every instantiation has the same source.
void source_name_append(struct buffer *out, struct span name);
