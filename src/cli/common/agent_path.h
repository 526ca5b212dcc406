// Finds the agent library that was built or installed with this executable. Any thread may call it.
#pragma once

#include "base/error.h"

#include <limits.h>

// Looks beside the executable, as in a build folder, and in ../lib/jitledger, as when installed.
// `machine` is the program's processor, as ELF numbers it. The agent for another one than ours,
// which serves programs under an emulator, lies in a folder named after it.
bool agent_path_find(unsigned machine, char path[PATH_MAX], struct error *error);
