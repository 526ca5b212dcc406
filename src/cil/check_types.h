// Follows the types of the values on the stack (ECMA-335 III.1.8), to find the mix-ups that make
// the JIT reject a method, or that it compiles into a crash. docs/invalid-il.md lists them.
//
// It keeps nothing after a call, and any thread may call it.
#pragma once

#include "cil/check.h"

// `descriptions` is the body's list (metadata/description.h), and `clauses` an array of struct
// il_clause. None of them is trusted. Where a type is unknown, nothing is held against it.
enum il_verdict il_check_types(struct span code, struct span clauses, struct span descriptions,
                               struct il_fault *fault);
