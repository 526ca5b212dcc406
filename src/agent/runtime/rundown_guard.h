// Holds unloads back for as long as a client's rundown may run, also if that client dies.
//
// A rundown is what the runtime does when a tracing session ends, whoever or whatever ends it. The
// client's session names a provider that the agent owns, so the runtime tells the agent when that
// session starts, and when it has ended, rundown and all. Only the housekeeping thread calls this.
#pragma once

#include <stdbool.h>

// False, and nothing is held, if a rundown could not be made safe. Then none may be taken.
bool rundown_guard_begin(void);
// The client will start no session from now on. One that it has started is still waited for.
void rundown_guard_end(void);
