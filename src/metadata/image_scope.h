#pragma once

#include "metadata/scope.h"

// The calls of the scope that a `struct image` starts with.
extern const struct metadata_scope_calls IMAGE_SCOPE_CALLS;
