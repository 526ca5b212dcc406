// Accounts for what the process had before the agent was attached.
#pragma once

#include "base/span.h"

// Learns the loaded modules, and places their hooks.
void earlier_hook_modules(void);
// Records them, and every method with metadata that the JIT has compiled.
void earlier_record(void);
// The runtime does not list dynamic methods to a profiler, so a client sends them from a rundown.
// No id in the list is passed to the runtime. False if it is malformed or not expected.
bool earlier_add_dynamic(struct span list);
// The client that was to send them has gone.
void earlier_give_up(void);
