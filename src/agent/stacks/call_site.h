// Finds the call that a frame is in.
//
// The runtime maps machine code to the IL offsets at which the stack is empty. The C# compiler
// keeps a value on the stack from one statement to the next where it can, so that offset may be
// lines before the call.
//
// Call it in a callback or on the worker, while the module and the callee are loaded.
#pragma once

#include "agent/runtime/modules.h"

// Finds the one call in [*offset, end) to a method of the callee's name, and moves `offset` to it.
// False if there is none, or several.
bool call_site_find(const struct module *module, uint32_t method, uint32_t *offset, uint32_t end,
                    function_id callee);
