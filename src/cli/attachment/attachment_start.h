// The requests that open a recording over the control socket. They are steps of attachment_open,
// and only borrow their arguments.
#pragma once

#include "cli/attachment/control_client.h"
#include "cli/common/warnings.h"

// Checks that the agent's version can work with ours.
bool attachment_greet(struct control_client *client, struct waiter *waiter,
                      bool *is_notification_only, struct error *error);
// Starts or joins a recording. On success, the client's `descriptor` is the agent's folder. The
// spans in `started` are valid until the client's next request.
bool attachment_start(struct control_client *client, struct waiter *waiter, uint64_t features,
                      uint64_t max_bytes, struct message_started *started, struct error *error);
// Warns of each difference between a joined recording and what was asked for. Fails if that
// recording holds what the user wants left out.
bool attachment_compare_features(const struct target *target, uint64_t wanted, uint64_t actual,
                                 struct warnings *warnings, struct error *error);
