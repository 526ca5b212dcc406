// The columns of every metadata table. Their widths depend on the sizes of the heaps and of the
// other tables, so a table can be found only by laying out all that come before it.
//
// These functions keep no state, and any thread may call them.
#pragma once

#include "metadata/token.h"

#include <stdbool.h>

enum {
    SCHEMA_MAX_COLUMNS = 9
};

// Positions of the columns that are read by name.
enum column {
    COLUMN_MODULE_MVID = 2,
    COLUMN_TYPE_REF_SCOPE = 0,
    COLUMN_TYPE_DEF_FLAGS = 0,
    COLUMN_TYPE_NAME = 1, // TypeDef and TypeRef
    COLUMN_TYPE_NAMESPACE = 2,
    COLUMN_TYPE_DEF_BASE = 3,
    COLUMN_TYPE_DEF_EXTENDS = 3,
    COLUMN_TYPE_DEF_FIELDS = 4,
    COLUMN_TYPE_DEF_METHODS = 5,
    COLUMN_PTR_TARGET = 0, // FieldPtr, MethodPtr and the like
    COLUMN_FIELD_FLAGS = 0,
    COLUMN_FIELD_NAME = 1,
    COLUMN_FIELD_SIGNATURE = 2,
    COLUMN_METHOD_DEF_RVA = 0,
    COLUMN_METHOD_DEF_IMPLEMENTATION = 1,
    COLUMN_METHOD_DEF_FLAGS = 2,
    COLUMN_METHOD_DEF_PARAMETERS = 5,
    COLUMN_PARAM_SEQUENCE = 1,
    COLUMN_PARAM_NAME = 2,
    COLUMN_ATTRIBUTE_PARENT = 0,
    COLUMN_ATTRIBUTE_CONSTRUCTOR = 1,
    COLUMN_ATTRIBUTE_VALUE = 2,
    COLUMN_METHOD_DEF_NAME = 3,
    COLUMN_METHOD_DEF_SIGNATURE = 4,
    COLUMN_MEMBER_REF_PARENT = 0,
    COLUMN_MEMBER_REF_NAME = 1,
    COLUMN_MEMBER_REF_SIGNATURE = 2,
    COLUMN_SIGNATURE = 0, // StandAloneSig and TypeSpec
    COLUMN_ASSEMBLY_NAME = 7,
    COLUMN_ASSEMBLY_REF_NAME = 6,
    COLUMN_IMPLEMENTER = 0, // InterfaceImpl
    COLUMN_IMPLEMENTED = 1,
    COLUMN_EXPORTED_TYPE_NAME = 2,
    COLUMN_EXPORTED_TYPE_NAMESPACE = 3,
    COLUMN_EXPORTED_TYPE_IMPLEMENTATION = 4,
    COLUMN_NESTED_CLASS_NESTED = 0,
    COLUMN_NESTED_CLASS_ENCLOSING = 1,
    COLUMN_GENERIC_PARAM_NUMBER = 0,
    COLUMN_GENERIC_PARAM_OWNER = 2,
    COLUMN_GENERIC_PARAM_NAME = 3,
    COLUMN_METHOD_SPEC_METHOD = 0,
    COLUMN_METHOD_SPEC_INSTANTIATION = 1,
};

// What decides whether an index takes two bytes or four.
struct schema_sizes {
    uint32_t rows[TABLE_COUNT];
    bool wide_strings;
    bool wide_guids;
    bool wide_blobs;
    bool wide_rows; // every row index is wide, whatever `rows` says
};

// Fills in where each column starts, and after the last one the size of a row. Returns the number
// of columns, which is 0 for a table that the format does not define.
unsigned schema_lay_out(enum table_id table, const struct schema_sizes *sizes,
                        uint8_t offsets[SCHEMA_MAX_COLUMNS + 1]);

// The token that a cell refers to; 0 if it refers to nothing, or the column holds no references.
uint32_t schema_decode(enum table_id table, unsigned column, uint32_t cell);
// The value of a cell that refers to the token; 0 if the column cannot refer to it.
uint32_t schema_encode(enum table_id table, unsigned column, uint32_t token);
