// Places the hooks of hook_table.h through ReJIT.
#pragma once

#include "agent/runtime/modules.h"

// Returns whether the module is one that has hooks, and is new.
bool hooks_note(const struct module *module);
// Hooks every such module that is not hooked yet, if the session has FEATURE_HOOKS.
void hooks_place_noted(void);
void hooks_remove(void);
// Whether dynamic methods get their true creators and their tokens.
bool hooks_are_placed(void);
bool hooks_cover(module_id module, uint32_t token);
// Whether the method is hooked just now.
bool hooks_are_on(module_id module, uint32_t token);

// The runtime's callbacks.
hresult hooks_give_body(module_id module, uint32_t token, struct clr_function_control *control);
void hooks_refused(module_id module, uint32_t token, hresult status);

// A dynamic method is being compiled whose construction no hook saw. The recording says so once
// a session, if there are many.
void hooks_note_missed_creation(void);
// Says in the recording that there are no hooks, and why.
void hooks_give_up(const char *reason);
