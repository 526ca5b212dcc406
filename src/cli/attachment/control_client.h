// The CLI's end of a control socket. What comes from the other end is untrusted.
#pragma once

#include "cli/attachment/waiter.h"
#include "control/messages.h"

enum {
    // The agent answers one client at a time, so any request may wait behind another's.
    ANSWER_SECONDS = 60
};

struct control_client {
    int socket;     // -1 when closed
    int descriptor; // the latest that came with a reply, or -1; whoever takes it sets it to -1
    struct buffer received;
    size_t consumed;     // the latest reply's size, in `received`
    unsigned unanswered; // requests, with those whose wait was given up
    bool is_hung_up;
    void (*meanwhile)(void *context); // called at each tick of a wait; may be NULL
    void *context;
};

#define CONTROL_CLIENT_CLOSED ((struct control_client){.socket = -1, .descriptor = -1})

void control_client_close(struct control_client *client);

// Sends a request and waits for a reply of the `expected` type, whose spans last until the next
// call. After a failure, `reply` is MESSAGE_REFUSED if that is what came.
bool control_client_ask(struct control_client *client, const struct message *request,
                        enum message_type expected, struct waiter *waiter, struct message *reply,
                        struct error *error);
// Does not wait.
bool control_client_is_connected(struct control_client *client);
// At most that many bytes of a text for a message, cut between characters.
struct span control_client_cut(struct span text, size_t most);
