// Says what stands in the way of an attach. `doctor` lists the same obstacles, in the same words.
//
// These functions borrow the target, and run on the one thread that uses targets.
#pragma once

#include "diagnostics/target.h"

// Returns true if nothing that can be seen from outside prevents loading the agent, or talking to
// one that is loaded. Otherwise `error` gets the cause and the remedy.
bool obstacles_check(const struct target *target, struct error *error);
// Explains a status other than 0 from runtime_attach_profiler in `error`, and returns false.
bool obstacles_explain_status(const struct target *target, uint32_t status, struct error *error);
