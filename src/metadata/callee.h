// Describes the method that a call instruction names, in terms that are the same in every module.
// Nothing is loaded or resolved, so two methods can have one description.
//
// The spans point into the image. Any thread may call these.
#pragma once

#include "metadata/image.h"

struct callee {
    struct span name;
    uint32_t parameters;   // how many
    uint32_t type;         // a TypeDef or TypeRef; for an instantiation, the generic type
    struct span type_name; // without its namespace, or the types that enclose it
};

// `token` is a MethodDef, MemberRef or MethodSpec. False for anything else, and for the methods of
// arrays.
bool callee_describe(const struct image *image, uint32_t token, struct callee *callee);
// Never 0. Overloads with as many parameters, and types of one name, share a key.
uint64_t callee_key(const struct callee *callee);
// The same without the type, which is all that a virtual call has in common with its targets.
uint64_t callee_virtual_key(const struct callee *callee);

// The TypeDef or TypeRef behind any token of a type, or 0.
uint32_t type_without_arguments(const struct tables *tables, uint32_t type);
// The name of the assembly that a TypeRef refers to; empty for any other token.
struct span type_reference_assembly(const struct tables *tables, uint32_t type);
