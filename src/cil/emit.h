// Writes IL.
#pragma once

#include "base/buffer.h"

// The operand is written in the size that the opcode takes; for a switch, it is the count.
void emit(struct buffer *il, unsigned code, int64_t operand);
// Calls a C function. Its arguments are on the stack, and `signature` is a StandAloneSig.
void emit_native_call(struct buffer *il, uintptr_t function, uint32_t signature);
