// The calls with which a probed method hands over a slow call's arguments and stack. They follow
// the rules of probe_calls.h, and collect the call on its own thread until it is whole.
#pragma once

#include "agent/probes/probe_calls.h"

// Adds the thread part that the calls need.
void slow_call_capture_init(void);

// (duration, threw), then one call for each argument, then probe_slow_end.
probe_call probe_slow_begin;
// (index, value); a float comes as a double, and a string as the object.
probe_call probe_slow_integer, probe_slow_string;
uint64_t probe_slow_real(struct probe *probe, uint64_t index, double value);
// Called through a real transition, so that the stack can be walked.
uint64_t probe_slow_end(struct probe *probe);

// The `index` above: a parameter's position, and its element type above that.
#define SLOW_ARGUMENT(position, element) ((uint64_t)(element) << 16 | (position))
