// Appends IL instructions to the caller's buffer. An unknown opcode or a token of 0 fails the
// buffer. Any thread may call these functions.
#pragma once

#include "base/buffer.h"

// The operand is written in the size that the opcode takes; for a switch, it is the count.
void emit(struct buffer *il, unsigned code, int64_t operand);
// Emits a call to a C function whose arguments are on the stack. `signature` is a StandAloneSig.
void emit_native_call(struct buffer *il, uintptr_t function, uint32_t signature);
