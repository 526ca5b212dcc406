// Brings the runtime's code into line with the probes, and answers the runtime's ReJIT callbacks.
// When a session stops, it also reverts the hooks. The worker makes every request, while the caller
// waits.
#pragma once

#include "agent/core/feature.h"
#include "agent/probes/probe.h"

extern const struct feature rejit_feature;

// Called between batches, with the number of probes that have been dealt with. If it returns
// false, the rest are left for the next call of rejit_apply.
typedef bool rejit_progress(void *context, uint64_t done, uint64_t total);

// Makes the requests that the probes' users call for, in batches between which the program
// compiles freely. Only the housekeeping thread calls this. `tell` may be NULL.
void rejit_apply(rejit_progress *tell, void *context);
// The same from a module's load, for the probes in that module, whose methods nobody has inlined
// yet. After `wait_ms` it returns, and the worker goes on alone.
void rejit_apply_to_new_module(const struct module *module, uint64_t wait_ms);
// From a module's load. Waits until the housekeeping thread has made the requests for other
// modules.
void rejit_await_tick(uint64_t wait_ms);
