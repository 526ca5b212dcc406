// Brings the runtime's code into line with the probes, and takes the runtime's ReJIT callbacks.
#pragma once

#include "agent/probes/probe.h"

// Called between batches, with the number of probes that have been dealt with.
typedef void rejit_progress(void *context, uint64_t done, uint64_t total);

// Makes the requests that the probes' users call for, in batches between which the program
// compiles freely. Only the housekeeping thread calls this. `tell` may be NULL.
void rejit_apply(rejit_progress *tell, void *context);
// The same from a module's load, for the probes in that module, whose methods nobody has inlined
// yet. After `wait_ms` it returns, and the worker goes on alone.
void rejit_apply_to_new_module(const struct module *module, uint64_t wait_ms);
// Gives inliners their first code back, in batches, but for those that another library has
// patched. On the worker, once no probe or hook is left.
void rejit_restore_bystanders(void);

hresult rejit_give_body(module_id module, uint32_t token, struct clr_function_control *control);
void rejit_error(module_id module, uint32_t token, function_id function, hresult status);

// The runtime gives no word that it passes over instantiations with collectible type arguments.
void rejit_note_collectible(const struct probe *probe, struct span instantiation);
