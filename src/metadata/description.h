// A description spells out a type or a member with names in place of tokens, so it means the same
// without the module or the process that it came from. docs/format.md has the grammar.
//
// This reads them. The bytes are not trusted: malformed ones make the reader fail. Spans point into
// them, and any thread may call these functions.
#pragma once

#include "metadata/signature.h"

// A type starts with one of these, or with an enum element_type. ELEMENT_VALUETYPE is left for a
// type that may be either a struct or an enum.
enum {
    DESCRIBED_UNKNOWN = 0x00,
    DESCRIBED_ENUM = 0x55,
    DESCRIBED_STRUCT = 0x56,
    DESCRIBED_NAMED = 0x57,   // a class or a value type
    DESCRIBED_CLOSURE = 0x58, // reads as the class below

    DESCRIPTION_DEEPEST = 24,
};

// Every compiled expression tree takes this class. Spelled out, it would be a quarter of all that
// is recorded about a small one.
#define CLOSURE_ASSEMBLY "System.Linq.Expressions"
#define CLOSURE_PATH "System.Runtime.CompilerServices.Closure"

enum description_flag {
    DESCRIPTION_IS_PRIVATE = 1 << 0,  // to another assembly, so the method may not use it
    DESCRIPTION_IS_INTERNAL = 1 << 1, // likewise
};

// The description of a token. What does not apply is empty. Token 0 stands for the method whose
// body it is, and has the types of its locals as `arguments`.
struct description {
    uint32_t token;
    uint32_t flags;
    struct span type; // the type itself, or the one that declares the member
    struct span name;
    struct span signature;
    struct span arguments; // the types that a generic method is given, one after the other
};

void description_append(struct buffer *list, const struct description *description);
bool description_next(struct reader *list, struct description *description);

// The start of a type. What it is made of follows in the reader.
struct described_type {
    unsigned tag;
    struct span assembly;
    struct span path;      // "System.Span`1", then a zero byte before each nested type's name
    struct span signature; // of a function pointer
    uint64_t number;       // the index of a generic parameter, or an array's rank
    uint64_t parts;        // the types that follow: its arguments, or what it points to or modifies
};

static inline bool described_tag_is_named(unsigned tag)
{
    return tag == ELEMENT_CLASS || tag == ELEMENT_VALUETYPE ||
           (tag >= DESCRIBED_ENUM && tag <= DESCRIBED_NAMED);
}

bool described_type_read(struct reader *reader, struct described_type *type);
// The same, past any modifiers.
bool described_type_read_plain(struct reader *reader, struct described_type *type);
// Moves past a whole type, and returns it.
struct span described_type_take(struct reader *reader);
// Reads the start of a method's signature. The return type and the parameters follow.
bool described_method_read(struct reader *reader, struct method_signature *method);
