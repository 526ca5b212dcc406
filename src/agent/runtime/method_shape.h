// What a method's metadata and IL tell about the code that the JIT makes of it. The module must
// have metadata. These keep no state, and run on any thread that the runtime answers.
#pragma once

#include "agent/runtime/modules.h"

// Whether it, or its type, has type parameters.
bool method_is_generic(const struct module *module, uint32_t token);
// Also true if its IL cannot be read.
bool method_makes_calls(const struct module *module, uint32_t token);
// Whether it, or a method of the module a few calls away, calls a method of its name. That finds
// direct, mutual and virtual recursion, but none that leads through a delegate or another module.
bool method_may_recurse(const struct module *module, uint32_t token);
