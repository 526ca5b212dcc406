// Where a function's machine code lies. A tiered method has several versions, and the runtime
// lists them without saying which is new.
#pragma once

#include "clr/info.h"
#include "record/frames.h"
#include "record/records.h"

// Fills in the address and size of the compilation that has just finished, or marks it as in vain.
void code_claim(function_id function, rejit_id version, struct record_compilation *row);

// The function whose compiled code starts there and is never freed, or 0.
function_id code_function_at(uintptr_t start);

// Fills in the IL offset of the call that returns to `ip`, and whether that code is a later tier.
// The runtime maps only where statements start; the next such offset, or UINT32_MAX, is returned.
uint32_t code_locate(uintptr_t ip, struct stack_frame *frame);
