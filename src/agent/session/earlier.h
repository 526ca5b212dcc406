// Records what the process had before the agent was attached. Only the housekeeping thread calls
// it. Nothing that is recorded of new code depends on the lists of earlier methods.
#pragma once

#include "agent/core/feature.h"
#include "control/messages.h"

// Records the modules that were loaded before the session.
extern const struct feature earlier_feature;

// Records the methods with metadata that the JIT has compiled, as far as that is safe and `scope`
// allows. The answer's text is in the recording too, and lasts until the next call.
struct message_listed earlier_list(enum earlier_scope scope);
// The runtime does not list dynamic methods to a profiler, so a client sends them from a rundown.
// No id in the list is passed to the runtime. False if it is malformed or not expected.
bool earlier_add_dynamic(struct span list);
// The client that was to ask for the lists, or to send them, has gone.
void earlier_give_up(void);
