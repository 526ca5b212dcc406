// Looks a method up among the precompiled code of a ReadyToRun image. Any thread may call this.
#pragma once

#include "metadata/image.h"

// False for a generic method, and for a part of a composite image, whose code lies elsewhere.
bool ready_to_run_has_method(const struct image *image, uint32_t method);
