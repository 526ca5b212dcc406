// The bits of the metadata tables' flag columns that some code reads (ECMA-335 II.23.1).
#pragma once

enum {
    TYPE_VISIBILITY_MASK = 0x0007, // 0 for an internal type that is not nested
    TYPE_PUBLIC = 0x0001,
    TYPE_ABSTRACT = 0x0080,
    TYPE_SEALED = 0x0100,
};

// COLUMN_FIELD_FLAGS
enum {
    FIELD_STATIC = 0x0010,
    FIELD_LITERAL = 0x0040,
};

// COLUMN_METHOD_DEF_FLAGS
enum {
    METHOD_ACCESS_MASK = 0x0007,
    METHOD_PRIVATE = 0x0001, // a field has the same bits for its access
    METHOD_FAMILY = 0x0004,  // this access and those above it reach other assemblies
    METHOD_PUBLIC = 0x0006,
    METHOD_STATIC = 0x0010,
    METHOD_FINAL = 0x0020,
    METHOD_VIRTUAL = 0x0040,
    METHOD_ABSTRACT = 0x0400,
    METHOD_SPECIAL_NAME = 0x0800,
    METHOD_PINVOKE = 0x2000,
};

// COLUMN_METHOD_DEF_IMPLEMENTATION
enum {
    IMPLEMENTATION_NOT_IL = 0x0003, // with both bits, the runtime provides the code
    IMPLEMENTATION_NO_INLINING = 0x0008,
    IMPLEMENTATION_SYNCHRONIZED = 0x0020,
    IMPLEMENTATION_AGGRESSIVE_INLINING = 0x0100,
    IMPLEMENTATION_AGGRESSIVE_OPTIMIZATION = 0x0200,
    IMPLEMENTATION_ASYNC = 0x2000,
};
