// Loads the Zydis library when it is first needed. Debian has no static build of it, and linking
// the shared one would slow the start of every command.
#pragma once

#include <Zydis/Zydis.h>

// Version 4 brought this header, and moved the operands out of the instruction.
#if __has_include(<Zydis/Disassembler.h>)
#define HAS_ZYDIS_4
#define ZYDIS_DECODE_FUNCTION(X) X(DecoderDecodeFull)
#else
#define ZYDIS_DECODE_FUNCTION(X) X(DecoderDecodeBuffer)
#endif

#define ZYDIS_FUNCTIONS(X)         \
    X(CalcAbsoluteAddress)         \
    X(DecoderInit)                 \
    X(FormatterFormatInstruction)  \
    X(FormatterInit)               \
    X(FormatterSetProperty)        \
    X(MnemonicGetString)           \
    X(RegisterGetLargestEnclosing) \
    ZYDIS_DECODE_FUNCTION(X)

struct zydis_library {
#define DECLARE(name) __typeof__(Zydis##name) *(name);
    ZYDIS_FUNCTIONS(DECLARE)
#undef DECLARE
};

// Loads the copy at `path`, unless that is NULL, or else the system's. NULL if neither loads. Call
// it once: the result is static, and the library is never unloaded.
const struct zydis_library *zydis_library_load(const char *path);
