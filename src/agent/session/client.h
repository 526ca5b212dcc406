// A command that is connected to the control socket, and how to answer it. The server owns each
// client, and only the housekeeping thread touches one.
#pragma once

#include "agent/session/forced_collections.h"
#include "control/messages.h"
#include "os/own_socket.h"

struct client {
    struct own_socket socket;
    struct buffer received;
    uint64_t connected_ns;
    uint64_t probe_set;
    struct closing_collections closing;
    bool has_said_hello;
    bool owes_earlier; // it started the recording, and so has the earlier methods listed
    bool has_joined;   // it reads the recording's files
    bool is_recording; // it wants the recording to go on
};

// `descriptor`, unless -1, goes with the message. A client that does not take it is dropped.
void client_reply(struct client *client, const struct message *message, int descriptor);
void client_refuse(struct client *client, const char *reason);
