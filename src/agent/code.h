// Where a function's machine code lies. A tiered method has several versions, and the runtime
// lists them without saying which is new.
#pragma once

#include "clr/info.h"
#include "record/records.h"

// Fills in the address and size of the compilation that has just finished, or marks it as in vain.
void code_claim(function_id function, rejit_id version, struct record_compilation *row);

// The IL offset of the call that returns to `ip`, or IL_OFFSET_UNKNOWN.
uint32_t code_il_offset(uintptr_t ip);
