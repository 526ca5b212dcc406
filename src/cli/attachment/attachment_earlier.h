// Gets the methods from before the attach into the recording. The agent lists the ordinary ones.
// The dynamic ones come from a rundown, if the agent says that taking one is safe.
//
// This is a step of attachment_open, and only borrows its arguments.
#pragma once

#include "cli/attachment/control_client.h"
#include "cli/common/warnings.h"

// An incomplete or late list is not a failure. What the agent has left out goes into `left_out`, as
// a sentence that the agent's recording holds too. Any other trouble goes into `warnings`.
bool attachment_list_earlier(struct control_client *client, struct waiter *waiter,
                             enum earlier_scope scope, struct buffer *left_out,
                             struct warnings *warnings, struct error *error);
