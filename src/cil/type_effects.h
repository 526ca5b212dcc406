// What each instruction takes from the stack and leaves on it, as far as its opcode tells.
#pragma once

// The operands, the deepest first; then '>' and the result, if there is one. Each is a letter:
//
//   i l n   int32, int64, native integer      f  a floating-point number     o  an object
//   I       any integer                        N  any number                  ?  anything
//   a       an address, or what serves as one  c  what a conversion or a branch takes
//   t       a value of the token's type        T  the address of one
//
// NULL for an instruction whose effect depends on more than that.
const char *type_effect_of(unsigned code);
