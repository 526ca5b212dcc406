// Names as C# writes them: `Shop.Orders.Cart<int>.Line.Add<string>`, `(ref int, string[])`.
//
// Every function appends to `out`. On metadata that is malformed or past a limit it appends what
// it could read, with "?" for the rest, and returns false.
#pragma once

#include "base/reader.h"
#include "metadata/scope.h"

enum {
    NAME_MAX_NESTING = 64,     // types within types, in a signature or by declaration
    NAME_MAX_BYTES = 16 * 1024 // one name; a longer one is cut and ends in "..."
};

// Type arguments, already named.
struct type_arguments {
    const struct span *names;
    size_t count;
};

struct naming {
    const struct metadata_scope *scope; // may be NULL for a signature without tokens
    // What stands for the generic parameters of the declaring type and of the method. Where
    // these are empty, the parameters' own names are used: `List<T>`. A reference does not
    // know those, and reads `List<!0>` (of the type) or `List<!!0>` (of the method).
    struct type_arguments of_type;
    struct type_arguments of_method;
    // Signatures made at run time hold the runtime's type handles in place of tokens
    // (ELEMENT_TYPE_INTERNAL, ELEMENT_TYPE_CMOD_INTERNAL). Without this callback they read "?".
    bool (*name_handle)(void *context, uint64_t handle, struct buffer *out);
    void *context;
    // Optional. Such a signature gives `List<int>` as the handle of `List<T>`, then `int`. With the
    // TypeDef behind that handle, nested types and `int?` come out right; without it, the
    // arguments replace those at the end of what `name_handle` wrote.
    bool (*find_definition)(void *context, uint64_t handle, const struct metadata_scope **scope,
                            uint32_t *token);
};

// A TypeDef, TypeRef or TypeSpec. `of_type` is spread over a TypeDef and the types that enclose it.
// The types that C# has keywords for read as those: `int`, `string`.
bool name_type(const struct naming *naming, uint32_t token, struct buffer *out);

// A MethodDef, MemberRef or MethodSpec: the declaring type, the name and the type arguments go to
// `name`. `signature`, unless NULL, gets the parameters and the return type: `(int, T[]): bool`.
bool name_method(const struct naming *naming, uint32_t token, struct buffer *name,
                 struct buffer *signature);

// A Field, or a MemberRef to one: `Shop.Cart.total`.
bool name_field(const struct naming *naming, uint32_t token, struct buffer *out);

// A method signature that belongs to no token: `(int, string): bool`.
bool name_signature(const struct naming *naming, struct span signature, struct buffer *out);

// The one type that `types` stands before, which it then passes: a local variable's, for example.
bool name_next_type(const struct naming *naming, struct reader *types, struct buffer *out);
