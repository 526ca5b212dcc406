// Writes each failure of a ReJIT into the recording, and into the outcome of the probe that it
// concerns. Any thread may call these, with no lock held.
#pragma once

#include "agent/probes/probe.h"

// The ids may be anything. `function` is 0 if the failure concerns the whole method.
void rejit_error(module_id module, uint32_t token, function_id function, hresult status);
// The runtime passes over instantiations with collectible type arguments and reports no error, so
// the agent writes one itself.
void rejit_note_collectible(const struct probe *probe, struct span instantiation);
