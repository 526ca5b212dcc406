// The table of IL instructions. A two-byte opcode FE xx has the code 0x1xx here. The table is
// constant, so any thread may read it.
#pragma once

#include "base/span.h"

// Only the opcodes that some code refers to have a name here.
enum {
    OP_NOP = 0x00,
    OP_LDARG_0 = 0x02,
    OP_LDARG_3 = 0x05,
    OP_LDLOC_0 = 0x06,
    OP_LDLOC_3 = 0x09,
    OP_STLOC_0 = 0x0A,
    OP_STLOC_3 = 0x0D,
    OP_LDARGA_S = 0x0F,
    OP_LDLOCA_S = 0x12,
    OP_STLOC_S = 0x13,
    OP_LDNULL = 0x14,
    OP_LDC_I4_M1 = 0x15,
    OP_LDC_I4_0 = 0x16,
    OP_LDC_I4 = 0x20,
    OP_LDC_I8 = 0x21,
    OP_DUP = 0x25,
    OP_POP = 0x26,
    OP_JMP = 0x27,
    OP_CALL = 0x28,
    OP_CALLI = 0x29,
    OP_RET = 0x2A,
    OP_BR_S = 0x2B,
    OP_BR = 0x38,
    OP_BRFALSE = 0x39,
    OP_SWITCH = 0x45,
    OP_LDIND_I4 = 0x4A,
    OP_LDIND_I = 0x4D,
    OP_LDIND_REF = 0x50,
    OP_AND = 0x5F,
    OP_SHL = 0x62,
    OP_SHR_UN = 0x64,
    OP_CONV_I8 = 0x6A,
    OP_CONV_R8 = 0x6C,
    OP_CALLVIRT = 0x6F,
    OP_LDSTR = 0x72,
    OP_NEWOBJ = 0x73,
    OP_THROW = 0x7A,
    OP_LDFLD = 0x7B,
    OP_LDFLDA = 0x7C,
    OP_STFLD = 0x7D,
    OP_LDSFLD = 0x7E,
    OP_LDSFLDA = 0x7F,
    OP_STSFLD = 0x80,
    OP_LDLEN = 0x8E,
    OP_LDTOKEN = 0xD0,
    OP_CONV_I = 0xD3,
    OP_ENDFINALLY = 0xDC,
    OP_LEAVE = 0xDD,
    OP_LEAVE_S = 0xDE,
    OP_TWO_BYTES = 0xFE,
    OP_CEQ = 0x101,
    OP_LDFTN = 0x106,
    OP_LDVIRTFTN = 0x107,
    OP_LDARG = 0x109,
    OP_LDARGA = 0x10A,
    OP_LDLOC = 0x10C,
    OP_LDLOCA = 0x10D,
    OP_STLOC = 0x10E,
    OP_LOCALLOC = 0x10F,
    OP_ENDFILTER = 0x111,
    OP_TAIL = 0x114,
    OP_CONSTRAINED = 0x116,
    OP_RETHROW = 0x11A,
};

enum operand_kind {
    OPERAND_NONE,
    OPERAND_SHORT_ARGUMENT,
    OPERAND_ARGUMENT,
    OPERAND_SHORT_LOCAL,
    OPERAND_LOCAL,
    OPERAND_INT8,
    OPERAND_INT32,
    OPERAND_INT64,
    OPERAND_FLOAT32,
    OPERAND_FLOAT64,
    OPERAND_SHORT_BRANCH,
    OPERAND_BRANCH,
    OPERAND_SWITCH,
    // The remaining kinds are tokens.
    OPERAND_METHOD,
    OPERAND_FIELD,
    OPERAND_TYPE,
    OPERAND_MEMBER, // any of those three
    OPERAND_STRING,
    OPERAND_SIGNATURE,
};

enum flow {
    FLOW_NEXT,
    FLOW_PREFIX,
    FLOW_BRANCH, // to its targets or to the next
    FLOW_JUMP,   // to its target only
    FLOW_RETURN, // ret, endfinally, endfilter
    FLOW_END,    // throw, rethrow, jmp
};

enum {
    BY_SIGNATURE = 0xFF
};

struct opcode {
    char name[16];
    uint8_t operand;      // enum operand_kind
    uint8_t pops, pushes; // or BY_SIGNATURE
    uint8_t flow;
};

// Returns NULL if no instruction has that code.
const struct opcode *opcode_find(unsigned code);

// The operand's size in bytes. For a switch, it is the size of the count alone.
size_t opcode_operand_size(const struct opcode *opcode);

static inline bool opcode_takes_token(const struct opcode *opcode)
{
    return opcode->operand >= OPERAND_METHOD;
}

// The code of a short branch's long form; any other code is returned as it is.
static inline unsigned opcode_widened(unsigned code)
{
    if (code == OP_LEAVE_S)
        return OP_LEAVE;
    return code >= OP_BR_S && code < OP_BR ? code + (OP_BR - OP_BR_S) : code;
}
