// Has the agent walk the heap, and stores what that shows in the copy. It is for the thread that
// uses the client.
#pragma once

#include "cli/attachment/control_client.h"
#include "cli/heap/walk_receiver.h"

// Only the receiver's `recording` and `options` need be set. It waits a few seconds for a moment at
// which the program can be paused.
bool attachment_walk(struct control_client *client, struct waiter *waiter,
                     struct walk_receiver *receiver, struct error *error);
