// What the functions of names.h need to know to write a name, and the limits that they keep to.
// Everything that a `struct naming` points to stays the caller's.
#pragma once

#include "metadata/scope.h"

enum {
    NAME_MAX_NESTING = 64,     // types within types, in a signature or by declaration
    NAME_MAX_BYTES = 16 * 1024 // one name; a longer one is cut and ends in "..."
};

// Type arguments whose names have already been written.
struct type_arguments {
    const struct span *names;
    size_t count;
};

struct naming {
    const struct metadata_scope *scope; // may be NULL for a signature without tokens
    // What to write for the generic parameters of the declaring type and of the method. Where these
    // are empty, the parameters' own names are used: `List<T>`. A reference does not know those
    // names, and is written `List<!0>` (a parameter of the type) or `List<!!0>` (of the method).
    struct type_arguments of_type;
    struct type_arguments of_method;
    // Signatures that are made at run time hold the runtime's type handles in place of tokens
    // (ELEMENT_TYPE_INTERNAL, ELEMENT_TYPE_CMOD_INTERNAL). Without this callback, such a type is
    // written as "?".
    bool (*name_handle)(void *context, uint64_t handle, struct buffer *out);
    void *context;
    // Optional. Such a signature gives `List<int>` as the handle of `List<T>`, then `int`. With the
    // TypeDef behind that handle, nested types and `int?` come out right; without it, the
    // arguments replace those at the end of what `name_handle` wrote.
    bool (*find_definition)(void *context, uint64_t handle, const struct metadata_scope **scope,
                            uint32_t *token);
};
