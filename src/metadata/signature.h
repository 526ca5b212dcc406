// Reads and writes signature blobs (ECMA-335 II.23.2). Malformed bytes make the reader fail. These
// functions keep no state, and any thread may call them.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

enum {
    SIGNATURE_MAX_NESTING = 64,
    SIGNATURE_MAX_RANK = 32, // the runtime's own limit
};

enum element_type {
    ELEMENT_VOID = 0x01,
    ELEMENT_BOOLEAN = 0x02,
    ELEMENT_CHAR = 0x03,
    ELEMENT_I1 = 0x04,
    ELEMENT_U1 = 0x05,
    ELEMENT_I2 = 0x06,
    ELEMENT_U2 = 0x07,
    ELEMENT_I4 = 0x08,
    ELEMENT_U4 = 0x09,
    ELEMENT_I8 = 0x0A,
    ELEMENT_U8 = 0x0B,
    ELEMENT_R4 = 0x0C,
    ELEMENT_R8 = 0x0D,
    ELEMENT_STRING = 0x0E,
    ELEMENT_PTR = 0x0F,
    ELEMENT_BYREF = 0x10,
    ELEMENT_VALUETYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_VAR = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERICINST = 0x15,
    ELEMENT_TYPEDBYREF = 0x16,
    ELEMENT_I = 0x18,
    ELEMENT_U = 0x19,
    ELEMENT_FNPTR = 0x1B,
    ELEMENT_OBJECT = 0x1C,
    ELEMENT_SZARRAY = 0x1D,
    ELEMENT_MVAR = 0x1E,
    ELEMENT_CMOD_REQD = 0x1F,
    ELEMENT_CMOD_OPT = 0x20,
    ELEMENT_INTERNAL = 0x21,      // the runtime's own: a type handle follows
    ELEMENT_CMOD_INTERNAL = 0x22, // likewise: a byte (required or not), then a type handle
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45,
};

// The low four bits of a signature's first byte.
enum signature_kind {
    SIGNATURE_MANAGED = 0x0,
    SIGNATURE_CDECL = 0x1,
    SIGNATURE_STDCALL = 0x2,
    SIGNATURE_THISCALL = 0x3,
    SIGNATURE_FASTCALL = 0x4,
    SIGNATURE_VARARG = 0x5,
    SIGNATURE_FIELD = 0x6,
    SIGNATURE_LOCALS = 0x7,
    SIGNATURE_PROPERTY = 0x8,
    SIGNATURE_UNMANAGED = 0x9,
    SIGNATURE_INSTANTIATION = 0xA,
    SIGNATURE_NATIVE_VARARG = 0xB,
};

struct method_signature {
    enum signature_kind kind;
    uint32_t generic_count;
    uint32_t parameter_count;
    bool has_this;
    bool explicit_this; // `this` is the first of the counted parameters
    bool returns_void;
};

// These two read compressed integers.
uint32_t signature_read_unsigned(struct reader *reader);
int32_t signature_read_signed(struct reader *reader);
// Reads the token of a TypeDef, TypeRef or TypeSpec.
uint32_t signature_read_token(struct reader *reader);
uint64_t signature_read_handle(struct reader *reader);

// Skips any custom modifiers, and reads the byte that starts a type.
enum element_type signature_read_element(struct reader *reader);
// Reads the shape that follows the element type of an ELEMENT_ARRAY, and returns the rank.
uint32_t signature_read_array_shape(struct reader *reader);
// Consumes the mark before a call's variable arguments, if it comes next.
bool signature_read_sentinel(struct reader *reader);
// Reads the start of a method's signature. It stops before the return type, which the parameters
// follow.
bool signature_read_method(struct reader *reader, struct method_signature *method);
// The same without looking at the return type, so `returns_void` is false.
bool signature_read_counts(struct reader *reader, struct method_signature *method);

bool signature_skip_type(struct reader *reader);

void signature_append_unsigned(struct buffer *out, uint32_t value);
