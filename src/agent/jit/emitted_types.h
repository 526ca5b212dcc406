// Remembers which stack defined each type of an emitted assembly. A library keeps one such assembly
// and adds types to it for as long as it runs, so the stack that defined the assembly says nothing
// about its methods.
//
// Any thread may call these, while the module is kept loaded. Stacks need no references.
#pragma once

#include "agent/runtime/modules.h"

// The stack has just defined this assembly.
void emitted_types_note_module(module_id id, const struct definition *creator);
// False if the type counts as made by the creator of its module.
bool emitted_types_add(module_id id, uint32_t type, struct definition *creator);
// In a callback. NULL if the method belongs to whoever made its module.
struct definition *emitted_type_creator(const struct module *module, uint32_t method);

void emitted_types_forget_module(module_id id);
void emitted_types_forget(void);
