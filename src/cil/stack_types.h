// The types of values on the evaluation stack (ECMA-335 III.1.1), as far as a mix-up of them breaks
// a program. Which class an object has is not followed: a cast that is left out only makes code
// unverifiable. These keep no state, and any thread may call them.
#pragma once

#include "metadata/description.h"

enum stack_kind {
    STACK_ANY, // unknown, so it fits everywhere
    STACK_INT32,
    STACK_INT64,
    STACK_NATIVE, // also a pointer
    STACK_ENUM,   // an integer of unknown size
    STACK_REAL,
    STACK_OBJECT,
    STACK_ADDRESS,
    STACK_STRUCT,
    STACK_VALUE, // a struct or an enum
};

struct stack_type {
    enum stack_kind kind;
    enum stack_kind pointee; // of an address
    struct span name;        // a keyword or a description's path, also the pointee's; or empty
};

// The types that a member's generic parameters stand for, each as a list of described types.
struct generic_arguments {
    struct span of_type, of_method;
};

struct generic_arguments generic_arguments_of(const struct description *member);
// `arguments` may be NULL.
struct stack_type stack_type_of(struct span described, const struct generic_arguments *arguments);
struct stack_type stack_type_address_of(struct stack_type type);

static inline bool stack_kind_is_integer(enum stack_kind kind)
{
    return kind >= STACK_INT32 && kind <= STACK_ENUM;
}

static inline bool stack_kind_is_value(enum stack_kind kind)
{
    return kind != STACK_ANY && kind != STACK_OBJECT && kind != STACK_ADDRESS;
}

enum stack_fit {
    FITS,
    FITS_ONCE_CONVERTED, // the standard asks for a conversion, but the JIT adds it
    MISFITS,
};

enum stack_fit stack_type_fit(struct stack_type found, struct stack_type needed);
// A path as C# has it. A long one is cut.
void stack_type_append_name(struct span name, struct buffer *out);
// Such as "the struct System.Guid".
void stack_type_append(struct stack_type type, struct buffer *out);
// Says which instruction is most likely missing, or nothing.
void stack_type_append_remedy(struct stack_type found, struct stack_type needed,
                              struct buffer *out);
