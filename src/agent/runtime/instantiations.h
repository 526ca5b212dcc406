// Describes a function's type arguments as record/instantiation.h has them, so that a profile can
// name the same instantiation. Call it where naming.h may be called.
#pragma once

#include "base/buffer.h"
#include "clr/info.h"

// `type` declares the function. If memory runs out, `out` is left empty.
void instantiation_describe(function_id function, class_id type, struct buffer *out);
