// What the agent does for its clients.
#pragma once

#include "agent/session/server.h"

#define REFUSAL_UNKNOWN_REQUEST                                                              \
    "the agent in the process is version " JITLEDGER_VERSION ", which does not know this "   \
    "request. A loaded agent cannot be replaced: use that version of jitledger, or restart " \
    "the process."

void request_answer(struct client *client, const struct message *message);
void request_client_left(struct client *client);
