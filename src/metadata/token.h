// A metadata token names a row: its top byte is the table, and the rest is the row's number, from
// 1.
#pragma once

#include <stdint.h>

// ECMA-335 II.22, and from 0x30 on the portable PDB format.
enum table_id {
    TABLE_MODULE = 0x00,
    TABLE_TYPE_REF = 0x01,
    TABLE_TYPE_DEF = 0x02,
    TABLE_FIELD_PTR = 0x03,
    TABLE_FIELD = 0x04,
    TABLE_METHOD_PTR = 0x05,
    TABLE_METHOD_DEF = 0x06,
    TABLE_PARAM_PTR = 0x07,
    TABLE_PARAM = 0x08,
    TABLE_INTERFACE_IMPL = 0x09,
    TABLE_MEMBER_REF = 0x0A,
    TABLE_CONSTANT = 0x0B,
    TABLE_CUSTOM_ATTRIBUTE = 0x0C,
    TABLE_FIELD_MARSHAL = 0x0D,
    TABLE_DECL_SECURITY = 0x0E,
    TABLE_CLASS_LAYOUT = 0x0F,
    TABLE_FIELD_LAYOUT = 0x10,
    TABLE_STAND_ALONE_SIG = 0x11,
    TABLE_EVENT_MAP = 0x12,
    TABLE_EVENT_PTR = 0x13,
    TABLE_EVENT = 0x14,
    TABLE_PROPERTY_MAP = 0x15,
    TABLE_PROPERTY_PTR = 0x16,
    TABLE_PROPERTY = 0x17,
    TABLE_METHOD_SEMANTICS = 0x18,
    TABLE_METHOD_IMPL = 0x19,
    TABLE_MODULE_REF = 0x1A,
    TABLE_TYPE_SPEC = 0x1B,
    TABLE_IMPL_MAP = 0x1C,
    TABLE_FIELD_RVA = 0x1D,
    TABLE_ENC_LOG = 0x1E,
    TABLE_ENC_MAP = 0x1F,
    TABLE_ASSEMBLY = 0x20,
    TABLE_ASSEMBLY_PROCESSOR = 0x21,
    TABLE_ASSEMBLY_OS = 0x22,
    TABLE_ASSEMBLY_REF = 0x23,
    TABLE_ASSEMBLY_REF_PROCESSOR = 0x24,
    TABLE_ASSEMBLY_REF_OS = 0x25,
    TABLE_FILE = 0x26,
    TABLE_EXPORTED_TYPE = 0x27,
    TABLE_MANIFEST_RESOURCE = 0x28,
    TABLE_NESTED_CLASS = 0x29,
    TABLE_GENERIC_PARAM = 0x2A,
    TABLE_METHOD_SPEC = 0x2B,
    TABLE_GENERIC_PARAM_CONSTRAINT = 0x2C,
    TABLE_DOCUMENT = 0x30,
    TABLE_METHOD_DEBUG_INFORMATION = 0x31,
    TABLE_LOCAL_SCOPE = 0x32,
    TABLE_LOCAL_VARIABLE = 0x33,
    TABLE_LOCAL_CONSTANT = 0x34,
    TABLE_IMPORT_SCOPE = 0x35,
    TABLE_STATE_MACHINE_METHOD = 0x36,
    TABLE_CUSTOM_DEBUG_INFORMATION = 0x37,
    TABLE_COUNT,
    TABLE_USER_STRING = 0x70, // not a table: the "row" is an offset into the #US heap
};

enum {
    TOKEN_MAX_ROW = 0xFFFFFF
};

static inline uint32_t token_of(enum table_id table, uint32_t row)
{
    return (uint32_t)table << 24 | row;
}

static inline enum table_id token_table(uint32_t token)
{
    return (enum table_id)(token >> 24);
}

static inline uint32_t token_row(uint32_t token)
{
    return token & TOKEN_MAX_ROW;
}
