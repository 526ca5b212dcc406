// Writes names as C# has them: `Shop.Orders.Cart<int>.Line.Add<string>`, `(ref int, string[])`.
//
// Every function appends to the caller's buffer. On metadata that is malformed or past a limit, it
// appends what it could read, with "?" for the rest, and returns false. The functions keep no
// state, so they may run on any thread on which the scope and the callbacks may.
#pragma once

#include "base/reader.h"
#include "metadata/naming.h"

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

// Names the next type in `types`, such as a local variable's, and moves the reader past it.
bool name_next_type(const struct naming *naming, struct reader *types, struct buffer *out);
