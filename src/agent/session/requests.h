// Carries out the requests of clients, and answers them. The first client to ask starts a session,
// and the last to leave stops it. Only the housekeeping thread calls this. A message is not kept.
#pragma once

#include "agent/session/client.h"

#define REFUSAL_UNKNOWN_REQUEST                                                              \
    "the agent in the process is version " JITLEDGER_VERSION ", which does not know this "   \
    "request. A loaded agent cannot be replaced: use that version of jitledger, or restart " \
    "the process."

void request_answer(struct client *client, const struct message *message);
void request_client_left(struct client *client);
