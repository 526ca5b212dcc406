// Records the native code that managed code is given a way to call, for audits. All run on the
// program's thread that causes it. `stack` may be NULL.
#pragma once

#include "agent/journal/definition.h"
#include "base/span.h"
#include "clr/info.h"

// From a hook: the program is turning this pointer into a delegate. It may wait briefly for the
// pointer's name.
void native_target_from_pointer(uintptr_t address, struct definition *stack);
// The stack can call these P/Invokes, which are in the form of native_imports.h. Each is written
// once for a stack.
void native_targets_from_imports(struct span imports, struct definition *stack);
// From the callback that starts a P/Invoke stub. Writes nothing unless its P/Invoke is known.
void native_target_from_stub(module_id stub_module, struct definition *stack);
// Like native_targets_from_imports, for a P/Invoke whose own code is being compiled. It leaves out
// one that is written already: its caller was compiled just before, and gave the better stack.
void native_targets_from_first_call(struct span imports, struct definition *stack);
