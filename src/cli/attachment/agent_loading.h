// Reaches the agent in a running process, and loads it first if need be.
#pragma once

#include "cli/attachment/control_folder.h"
#include "cli/attachment/patience.h"

// Returns the connected control socket, or -1.
int agent_loading_connect(struct patience *patience, struct control_folder *folder,
                          struct error *error);
