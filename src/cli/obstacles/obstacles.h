// What can stop a recording. `doctor` lists these, and a command that fails gives the same words.
#pragma once

#include "diagnostics/target.h"

// Each fills `error` with the cause and the remedy, and returns false.

// True if nothing that can be seen from outside stands in the way of loading the agent, or of
// talking to one that is loaded.
bool obstacles_check(const struct target *target, struct error *error);
// For a status other than 0 from runtime_attach_profiler.
bool obstacles_explain_status(const struct target *target, uint32_t status, struct error *error);
