// Has the methods from before the attach listed: the ordinary ones by the agent, and the dynamic
// ones by a rundown, where the agent says that one is safe.
#pragma once

#include "cli/attachment/control_client.h"
#include "cli/common/warnings.h"

// A list that is not whole, or that comes late, is no failure. What the agent has left out goes
// into `left_out`, as a sentence that its recording holds too. Other trouble goes into `warnings`.
bool attachment_list_earlier(struct control_client *client, struct waiter *waiter,
                             enum earlier_scope scope, struct buffer *left_out,
                             struct warnings *warnings, struct error *error);
