// Finds the patches of libraries such as Harmony and MonoMod, which overwrite the start of a
// method's machine code with a jump. The runtime knows nothing of that: when it switches the method
// to other code that it already has, as a revert does, the patch is silently gone or back.
//
// These keep nothing that is passed in. Apart from the first, any thread may call them.
#pragma once

#include "agent/runtime/modules.h"

// Whether the method's first code, or one of its latest versions, starts with such a jump. The
// module must not be collectible. Call it on one of the agent's own threads, or in a callback.
bool detour_is_on(module_id module, uint32_t token);

// Looks whether the module is a patching library, or has one merged into it, and remembers that.
void detours_note_module(const struct module *module);
// Whether a patching library was noted. Those libraries patch a method again whenever it is
// compiled.
bool detours_are_renewed(void);
// True for a generic method once such a library was noted. The runtime does not lead from a token
// to the code of its instantiations, so their patches cannot be seen. On some processors that goes
// for every method.
bool detour_may_be_hidden(module_id module, uint32_t token);
