// Finds rows of an image's tables by name or by contents. These functions scan, so they are meant
// for set-up and not for every method.
//
// Each returns a token, or 0 if nothing matches. A span that is returned points into the image. Any
// thread may call them.
#pragma once

#include "metadata/image.h"

// The TypeDef of a type that is not nested.
uint32_t lookup_type(const struct image *image, const char *name_space, const char *name);
// The type's first Field or MethodDef after `after` (0 to begin) that has the name.
uint32_t lookup_next_member(const struct tables *tables, uint32_t type, enum table_id table,
                            const char *name, uint32_t after);
// `signature` is how the method's signature starts, as name_method writes it.
uint32_t lookup_method(const struct image *image, uint32_t type, const char *name,
                       const char *signature);
// `type_name` is the field's type, as name_next_type writes it.
uint32_t lookup_field(const struct image *image, uint32_t type, const char *name,
                      const char *type_name);
// The StandAloneSig that has exactly these bytes.
uint32_t lookup_signature(const struct image *image, struct span blob);

// The TypeRef of a type that is not nested.
uint32_t lookup_type_reference(const struct image *image, const char *name_space, const char *name);
// The CustomAttribute row on `parent` whose type has this name, without its namespace.
uint32_t lookup_attribute(const struct image *image, uint32_t parent, const char *name);

// The name of a Field, MethodDef, MemberRef or MethodSpec; empty for any other token.
struct span lookup_member_name(const struct image *image, uint32_t token);
// `index` counts from 0, without `this`. The result is empty if the parameter has no name.
struct span lookup_parameter_name(const struct image *image, uint32_t method, uint32_t index);
