// Ill-typed IL can crash the JIT itself, and then no callback would ever tell of the method. So IL
// that was emitted by hand is checked while the JIT still works on it, and a faulty method is
// written at once, as unfinished. Call these on the compiling thread.
#pragma once

#include "agent/jit/active_jit.h"

// For a compilation that has just been pushed.
void early_check_begin(struct active_jit *jit);
// The JIT has learnt what one more of a dynamic method's tokens stands for.
void early_check_after_token(struct active_jit *jit);
