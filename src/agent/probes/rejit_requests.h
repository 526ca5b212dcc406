// The calls that make the runtime switch methods to other code. Only the worker makes them.
#pragma once

#include "agent/probes/probe.h"

enum request {
    REQUEST_WITH_INLINERS,
    REQUEST_ALONE,
    REQUEST_REVERT
};

// A batch of requests goes on for this long, and then the program gets a turn. The runtime holds
// locks during a request that every first call of a virtual method needs.
#define BATCH_NS (30 * NS_PER_MS)

// Each asks for one method, since a request cannot be cut short: for a generic method the runtime
// goes through every instantiation in the process, which can take milliseconds. Failures go to
// rejit_error.
void request_send(enum request request, struct method_ref method);
// Requests the method and all that inlined it, the precompiled ones too.
void request_with_inliners(struct method_ref method);
