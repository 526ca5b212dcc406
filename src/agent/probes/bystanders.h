// Methods that run their own IL, but not their first code, for the sake of a probe or a hook: that
// code may hold an inlined copy of the probed or hooked method. A revert of that method does not
// reach them, so the agent keeps a list. Another library's patch on one of them is left in force.
#pragma once

#include "agent/probes/probe.h"

// From GetReJITParameters, for a method that has neither a probe nor a hook.
hresult bystander_give_body(module_id module, uint32_t token, struct clr_function_control *control);
bool bystanders_include(struct method_ref method);

// The rest is for the worker.

// Takes the probe out of the method, and makes it a bystander.
void bystander_add(struct method_ref method);
// The same for a method that has not been called since its probe was requested. It needs no
// request: if it is called now, it is compiled from its own IL.
void bystander_add_idle(struct method_ref method);
// Gives the method, probed or not, its first code back.
void bystander_revert(struct method_ref method);

// Whether a probe or a hook is in place for whose sake they must stay.
bool bystanders_are_needed(void);
// Reverts bystanders for one batch's time, those that run first. True if more of those are left.
// The idle ones that are left follow in the background, for as long as they are not needed again.
bool bystanders_revert_batch(void);
