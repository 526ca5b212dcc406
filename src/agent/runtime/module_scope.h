// Reads a module's metadata: from its image wherever that has the token, and otherwise through the
// runtime. Emitted modules have no image, and hot reload adds rows to modules that have one. Asking
// the runtime makes it rebuild the module's metadata in a slower form, which for CoreLib alone
// takes 18 ms.
//
// A scope belongs to the thread that opened it, which must keep the module loaded until it closes
// it.
#pragma once

#include "agent/runtime/modules.h"
#include "clr/import.h"

struct module_scope {
    struct metadata_scope through_runtime;
    struct clr_import *import;
};

// NULL if the metadata cannot be had. Close the scope in either case.
const struct metadata_scope *module_scope_open(struct module_scope *scope,
                                               const struct module *module, uint32_t token);
// Always reads through the runtime, which also has the rows that the agent has added.
const struct metadata_scope *module_scope_open_whole(struct module_scope *scope,
                                                     const struct module *module);
void module_scope_close(struct module_scope *scope);
