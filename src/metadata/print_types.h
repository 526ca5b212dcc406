// Writes types through a printer, for names.c. A signature holds types, and a type can hold a
// signature, so the three print_*.c files call each other; the printer bounds that recursion.
//
// Nothing here is kept after a call, and all pointers are borrowed from the caller.
#pragma once

#include "metadata/printer.h"
#include "metadata/signature.h"

struct generics;

// Type arguments come from one of three sources: `names`, `types` or `owner`. With none of these,
// they are written as `!0` or `!!0`.
struct arguments {
    size_t count;
    const struct span *names;     // arguments whose names were already written
    struct span types;            // arguments in a signature
    const struct generics *outer; // what the generic parameters inside `types` stand for
    uint32_t owner;               // a TypeDef or MethodDef, whose parameters' own names are used
};

// What the generic parameters in a signature stand for.
struct generics {
    struct arguments of_type;
    struct arguments of_method;
};

// Goes through arguments in order.
struct argument_cursor {
    const struct arguments *arguments;
    size_t index;
    struct reader types;
};

enum type_position {
    AS_TYPE,      // `int`, `int?`
    AS_DECLARING, // before a member's name: `System.Int32`, `System.Nullable<int>`
};

// print_generics.c

struct argument_cursor arguments_begin(const struct arguments *arguments);
// The parameters of a TypeDef, by their own names; none for any other token.
struct arguments arguments_of_definition(struct printer *printer, uint32_t type);
// Describes the argument list at `reader`, which is a count and then the types. It moves the reader
// past the count only.
struct arguments arguments_in_signature(struct reader *reader, const struct generics *outer);
// `<int, string>`, or nothing for a count of 0.
void print_arguments(struct printer *printer, struct argument_cursor *cursor, size_t count);
void print_next_argument(struct printer *printer, struct argument_cursor *cursor);
// What an ELEMENT_VAR or ELEMENT_MVAR stands for.
void print_generic_parameter(struct printer *printer, const struct generics *generics,
                             enum element_type element, uint32_t index);

// print_definition.c

// Writes a TypeDef or TypeRef of `scope`, and spreads the arguments over it and its enclosing
// types.
void print_definition(struct printer *printer, const struct metadata_scope *scope, uint32_t token,
                      struct argument_cursor *cursor, enum type_position position);
// A type that the runtime gave by its handle; `cursor` has arguments if it is a generic one.
void print_handle(struct printer *printer, uint64_t handle, struct argument_cursor *cursor,
                  enum type_position position);

// print_signature.c

void print_type(struct printer *printer, struct reader *reader, const struct generics *generics,
                enum type_position position);
// A TypeDef, TypeRef or TypeSpec.
void print_token(struct printer *printer, uint32_t token, const struct generics *generics,
                 enum type_position position);
// `(int, string): bool`
void print_method_signature(struct printer *printer, struct span signature,
                            const struct generics *generics);
