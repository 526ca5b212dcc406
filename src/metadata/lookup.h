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

// The TypeRef of a type that is not nested.
uint32_t lookup_type_reference(const struct image *image, const char *name_space, const char *name);
// The CustomAttribute row on `parent` whose type has this name, without its namespace.
uint32_t lookup_attribute(const struct image *image, uint32_t parent, const char *name);

// The name of a Field, MethodDef, MemberRef or MethodSpec; empty for any other token.
struct span lookup_member_name(const struct image *image, uint32_t token);
// `index` counts from 0, without `this`. Empty if it has no name.
struct span lookup_parameter_name(const struct image *image, uint32_t method, uint32_t index);
