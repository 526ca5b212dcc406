// Reaches the agent in a running process, and loads it first if need be.
#pragma once

#include "cli/attachment/control_folder.h"
#include "cli/attachment/waiter.h"

// Returns the connected control socket, or -1.
int agent_loading_connect(struct waiter *waiter, struct control_folder *folder,
                          struct error *error);
