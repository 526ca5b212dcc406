// Records the native code that managed code is given a way to call, for audits. Both run on the
// program's thread that causes it. `stack` may be NULL.
#pragma once

#include "agent/journal/definition.h"
#include "clr/info.h"

// From a hook: the program is turning this pointer into a delegate. It may wait briefly for the
// pointer's name.
void native_target_from_pointer(uintptr_t address, struct definition *stack);
// From the callback that starts a P/Invoke stub. Writes nothing unless its P/Invoke is known.
void native_target_from_stub(module_id stub_module, struct definition *stack);
