// The CLI's end of a control socket. What comes from the other end is untrusted.
//
// The client owns its socket and the bytes of the latest reply. It is for one thread.
#pragma once

#include "cli/attachment/waiter.h"
#include "control/messages.h"

enum {
    // The agent answers one client at a time, so any request may wait behind another's.
    ANSWER_SECONDS = 60
};

struct control_client {
    int socket; // -1 when closed
    // The latest descriptor that came with a reply, or -1. Whoever takes it sets this to -1.
    int descriptor;
    struct buffer received;
    size_t consumed;     // the latest reply's size, in `received`
    unsigned unanswered; // requests without a reply, including those given up on
    bool is_hung_up;
    void (*meanwhile)(void *context); // called at each tick of a wait; may be NULL
    void *context;
};

#define CONTROL_CLIENT_CLOSED ((struct control_client){.socket = -1, .descriptor = -1})

void control_client_close(struct control_client *client);

// Sends a request, and waits for a reply of the `expected` type. The reply's spans are valid until
// the next call. If the agent refused, this fails and the reply's type is MESSAGE_REFUSED.
bool control_client_ask(struct control_client *client, const struct message *request,
                        enum message_type expected, struct waiter *waiter, struct message *reply,
                        struct error *error);
// Does not wait.
bool control_client_is_connected(struct control_client *client);
// Shortens a text to at most `most` bytes, without splitting a character.
struct span control_client_cut(struct span text, size_t most);
