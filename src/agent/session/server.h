// Reads clients' messages from the control socket. Only the housekeeping thread calls it, and no
// client can make it wait.
#pragma once

#include "agent/session/forced_collections.h"
#include "agent/session/own_socket.h"
#include "control/messages.h"

struct client {
    struct own_socket socket;
    struct buffer received;
    uint64_t connected_ns;
    uint64_t probe_set;
    struct settling settling;
    bool has_said_hello;
    bool owes_earlier; // it started the recording, and so has the earlier methods listed
    bool has_joined;   // it reads the recording's files
    bool is_recording; // it wants the recording to go on
};

// Waits at most this long for messages, and answers those that have come.
void server_serve(int wait_ms);
// `descriptor`, unless -1, goes with the message. A client that does not take it is dropped.
void server_reply(struct client *client, const struct message *message, int descriptor);
void server_refuse(struct client *client, const char *reason);
