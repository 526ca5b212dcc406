// Finds the agent library that was built or installed with this executable. Any thread may call it.
#pragma once

#include "base/error.h"

#include <limits.h>

// Looks beside the executable, as in a build folder, and in ../lib/jitledger, as when installed.
bool agent_path_find(char path[PATH_MAX], struct error *error);
// Looks in the same places for another file that is shipped with the agent.
bool agent_path_find_beside(const char *name, char path[PATH_MAX]);
