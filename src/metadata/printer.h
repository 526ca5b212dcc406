// The writing of one name, shared by the files behind names.h. The printer enforces the limits on
// length, depth and work, so that no metadata can make naming run away.
#pragma once

#include "metadata/names.h"
#include "metadata/signature.h"

struct printer {
    const struct naming *naming;
    struct buffer *out;
    size_t start; // of this name in `out`
    size_t work;
    unsigned depth;
    bool incomplete;
};

struct generics;

// Type arguments come from one of three sources. With none, they read `!0` or `!!0`.
struct arguments {
    size_t count;
    const struct span *names;     // already named, or
    struct span types;            // in a signature,
    const struct generics *outer; //   whose own generic parameters stand for these, or
    uint32_t owner;               // the parameters of a TypeDef or MethodDef, by their own names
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

// printer.c

struct printer printer_begin(const struct naming *naming, struct buffer *out);
// Cuts a name that is too long. Returns whether it is complete.
bool printer_end(struct printer *printer);
// True once the name is too long, has cost too much, or memory has run out.
bool printer_is_spent(const struct printer *printer);
// Goes one level deeper, or writes "?" and returns false.
bool printer_enter(struct printer *printer);
void printer_leave(struct printer *printer);
void printer_text(struct printer *printer, const char *text);
void printer_unknown(struct printer *printer);
// What has been written since `out` had the size `start`; valid until the next write.
struct span printer_since(const struct printer *printer, size_t start);

// print_generics.c

struct argument_cursor arguments_begin(const struct arguments *arguments);
// The parameters of a TypeDef, by their own names; none for any other token.
struct arguments arguments_of_definition(struct printer *printer, uint32_t type);
// The count and the types that `reader` stands before. Reads only the count.
struct arguments arguments_in_signature(struct reader *reader, const struct generics *outer);
// `<int, string>`, or nothing for a count of 0.
void print_arguments(struct printer *printer, struct argument_cursor *cursor, size_t count);
void print_next_argument(struct printer *printer, struct argument_cursor *cursor);
// What an ELEMENT_VAR or ELEMENT_MVAR stands for.
void print_generic_parameter(struct printer *printer, const struct generics *generics,
                             enum element_type element, uint32_t index);

// print_definition.c

// A TypeDef or TypeRef of `scope`, with the arguments spread over it and what encloses it.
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
