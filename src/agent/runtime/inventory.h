// Visits the modules that the runtime has loaded, and the functions that it has compiled, while
// keeping them from unloading (unload_guard.h). Only the housekeeping thread calls it. An item that
// can unload is good only during its visit.
//
// A visitor returns false for an item that it wants to see again. The result says whether every
// item was visited.
#pragma once

#include "agent/runtime/modules.h"

struct jitted_function {
    function_id id;
    rejit_id version;
    module_id module;
    uint32_t token;
    uint64_t bodies; // pieces of code that the JIT has made for it
};

// Fills `items` from one of the runtime's enumerators, which it releases.
bool inventory_read(struct clr_enumerator *enumerator, size_t item_size, struct buffer *items);

bool inventory_modules(bool (*visit)(void *context, struct module *module), void *context);
// Visits nothing where the code heaps cannot be walked safely (code_heaps.h), and stops when an
// assembly unloads. It visits each ReJIT version of a function, and may do so twice.
bool inventory_functions(bool (*visit)(void *context, const struct jitted_function *function),
                         void *context);
