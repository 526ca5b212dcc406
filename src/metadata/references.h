// Adds to a builder the rows by which it refers to the types and methods of other assemblies.
// Those are named, so the result holds for other builds of them too.
//
// A function gives 0 or false for metadata that is damaged, or for what no reference can name.
#pragma once

#include "metadata/builder.h"
#include "metadata/image.h"

// Takes a TypeDef or a TypeRef of the image, and returns a TypeRef.
uint32_t reference_type(struct builder *builder, const struct image *image, uint32_t type);
// Appends the TypeDef as a signature has it, without its type arguments.
bool reference_append_type(struct builder *builder, const struct image *image, uint32_t type,
                           struct buffer *signature);
// Returns a MemberRef for a MethodDef. `parent` is the builder's TypeRef or TypeSpec for its type.
uint32_t reference_method(struct builder *builder, const struct image *image, uint32_t method,
                          uint32_t parent);
