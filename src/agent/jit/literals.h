// Keeps string literals and regex patterns from hiding in numbers. The JIT turns a comparison with
// a string into one with the characters themselves, in any encoding and order that suits it. No
// search of the machine code can find all of these, so the IL that went into it is judged instead.
// These keep no state.
#pragma once

#include "agent/jit/active_jit.h"

// True only if the machine code is known to hold no literal: neither `il`, which is the method's
// own, nor that of any method offered to it for inlining can load one. Call it on the compiling
// thread as the compilation ends, while the inlinees' modules are sure to be loaded.
bool literals_are_absent(const struct active_jit *jit, struct span il);

// Appends the IL with 0 for the operand of each instruction that loads an integer.
void literals_zero_numbers(struct span il, struct buffer *out);
