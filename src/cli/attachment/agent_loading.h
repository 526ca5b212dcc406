// Connects to the agent in a running process, and loads the agent first if need be. It runs on the
// thread that uses the target.
#pragma once

#include "cli/attachment/control_folder.h"
#include "cli/attachment/waiter.h"

// Returns the connected control socket, which the caller closes, or -1. `folder` gets the folder
// that holds the socket.
int agent_loading_connect(struct waiter *waiter, struct control_folder *folder,
                          struct error *error);
