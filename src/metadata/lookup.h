// Finds rows by name or contents. These scan, so they are for set-up, not for every method.
// Each returns a token, or 0.
#pragma once

#include "metadata/image.h"

// A type that is not nested.
uint32_t lookup_type(const struct image *image, const char *name_space, const char *name);
// `signature` is how the method's signature starts, as name_method writes it.
uint32_t lookup_method(const struct image *image, uint32_t type, const char *name,
                       const char *signature);
// `type_name` is the field's type, as name_next_type writes it.
uint32_t lookup_field(const struct image *image, uint32_t type, const char *name,
                      const char *type_name);
uint32_t lookup_signature(const struct image *image, struct span blob);
