// The methods whose revert is pending. Each runs its own IL, but not its first code, because that
// code may hold an inlined copy of a probed or hooked method. Reverting the probed method does not
// reach them, so they are listed here and reverted when the last probe and hook have gone. Another
// library's patch on one of them is left in force.
#pragma once

#include "agent/probes/probe.h"

// From GetReJITParameters, for a method that has neither a probe nor a hook. Lists the method. Any
// thread may call this and the next.
hresult give_unprobed_body(module_id module, uint32_t token, struct clr_function_control *control);
bool pending_reverts_include(struct method_ref method);

// The rest is for the worker.

// Takes the probe out of the method by recompiling it from its own IL, and lists the method.
void pending_revert_add(struct method_ref method);
// The same for a method that has not been called since its probe was requested. It needs no
// request: if it is called now, it is compiled from its own IL.
void pending_revert_add_idle(struct method_ref method);
// Gives the method, probed or not, its first code back.
void revert_method(struct method_ref method);

// Whether a probe or a hook is in place, for whose sake the listed methods must not be reverted.
bool pending_reverts_must_wait(void);
// Reverts listed methods for one batch's time, starting with those that have run. True if more of
// those are left. Any idle ones that are left follow in the background, until they must wait again.
bool pending_reverts_run_batch(void);
