// Works out what kept the JIT from optimising a method as well as it can. The runtime does not say,
// so this reads the IL as the JIT did.
#pragma once

#include "agent/jit/active_jit.h"

// Call it on the compiling thread, once the row has its tier and its flags.
enum hindrance hindrance_of(const struct active_jit *jit);
