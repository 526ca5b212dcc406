// The IL checker finds the rule of docs/invalid-il.md that a body breaks. It counts the values on
// the stack, and check_types.h follows their types.
//
// It keeps nothing after a call, and calls the method's `lookup` on the calling thread.
#pragma once

#include "cil/check_method.h"

enum il_verdict {
    IL_SOUND,
    IL_PARTLY_CHECKED, // no fault was found, but an unknown call hid the stack's depth
    IL_BROKEN,
    IL_UNCHECKED, // too large, or out of memory
};

// If the verdict is IL_BROKEN, `fault` gets the fault that most likely makes the JIT reject the
// method.
enum il_verdict il_check(const struct il_method *method, struct il_fault *fault);
