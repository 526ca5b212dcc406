// Tells from a method's flags, size and shape whether the JIT could inline it. A "no" is certain,
// and a "yes" only means that nothing rules it out. `method` is a MethodDef. These keep no state,
// and any thread may call them.
#pragma once

#include "cil/body.h"
#include "metadata/image.h"

bool method_may_be_inlined(const struct image *image, uint32_t method);
// Whether it may be inlined into a dynamic method.
bool method_fits_generated_code(const struct image *image, uint32_t method);

bool method_is_virtual(const struct image *image, uint32_t method);
// Whether a call of it may end up in an override.
bool method_is_overridable(const struct image *image, uint32_t method);
// Whether the assembly is a debug build.
bool image_forbids_optimising(const struct image *image);
