#include "agent/session/server.h"

#include "agent/session/listener.h"
#include "agent/session/requests.h"
#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

// A connection that says nothing must not keep a place for ever.
#define HELLO_LIMIT_NS (5 * NS_PER_SECOND)

enum {
    RETRY_ACCEPT_MS = 100
};

static struct client clients[CONTROL_MAX_CLIENTS];

static void turn_away(struct client *client, const char *reason)
{
    client_refuse(client, reason);
    own_socket_close(&client->socket);
}

static void accept_client(void)
{
    struct client arrival = {.connected_ns = clock_ns(CLOCK_MONOTONIC)};
    bool is_trusted = false;
    if (!listener_accept(&arrival.socket, &is_trusted)) {
        // If the process is out of descriptors, the client stays queued. The pause avoids a busy
        // loop.
        (void)poll(NULL, 0, RETRY_ACCEPT_MS);
        return;
    }
    for (size_t i = 0; is_trusted && i < CONTROL_MAX_CLIENTS; i++) {
        if (!clients[i].connected_ns) {
            clients[i] = arrival;
            return;
        }
    }
    turn_away(&arrival, is_trusted ? "the agent has as many clients as it takes. End one of them."
                                   : "only the process's own user and root may control it.");
}

static void answer_messages(struct client *client)
{
    struct buffer *received = &client->received;
    while (client->socket.inode) {
        struct message message;
        size_t size = 0;
        switch (message_decode(buffer_span(received), &message, &size)) {
        case MESSAGE_INCOMPLETE:
            return;
        case MESSAGE_TOO_LARGE:
            turn_away(client, "the message is larger than the agent takes.");
            return;
        case MESSAGE_MALFORMED:
            turn_away(client, "the message is malformed.");
            return;
        case MESSAGE_UNKNOWN_TYPE:
            client_refuse(client, REFUSAL_UNKNOWN_REQUEST);
            break;
        case MESSAGE_DECODED:
            request_answer(client, &message);
            break;
        }
        memmove(received->data, received->data + size, received->size - size);
        received->size -= size;
    }
}

static void receive(struct client *client)
{
    size_t held = client->received.size;
    size_t room = CONTROL_MAX_MESSAGE - held;
    uint8_t *into = buffer_extend(&client->received, room);
    if (!into || !own_socket_is_intact(&client->socket)) {
        own_socket_close(&client->socket);
        return;
    }
    ssize_t size = recv(client->socket.descriptor, into, room, 0);
    buffer_truncate(&client->received, held + (size > 0 ? (size_t)size : 0));
    if (size > 0)
        answer_messages(client);
    else if (size == 0 || (errno != EAGAIN && errno != EINTR))
        own_socket_close(&client->socket);
}

static void drop_if_gone(struct client *client)
{
    if (!client->has_said_hello &&
        clock_ns(CLOCK_MONOTONIC) - client->connected_ns > HELLO_LIMIT_NS)
        own_socket_close(&client->socket);
    if (own_socket_is_intact(&client->socket))
        return;
    request_client_left(client);
    buffer_free(&client->received);
    *client = (struct client){0};
}

void server_serve(int wait_ms)
{
    struct pollfd watched[1 + CONTROL_MAX_CLIENTS] = {{listener_descriptor(), POLLIN, 0}};
    for (size_t i = 0; i < CONTROL_MAX_CLIENTS; i++)
        watched[1 + i] =
            (struct pollfd){clients[i].connected_ns ? clients[i].socket.descriptor : -1, POLLIN, 0};
    // It fails at once if the program has lowered its limit on descriptors below their number.
    // Each client is then tried in turn, which never blocks, so that it can still end its session.
    bool is_blind = poll(watched, COUNT_OF(watched), wait_ms) < 0;
    if (is_blind)
        (void)poll(NULL, 0, wait_ms);

    for (size_t i = 0; i < CONTROL_MAX_CLIENTS; i++) {
        if (is_blind ? clients[i].connected_ns != 0 : watched[1 + i].revents != 0)
            receive(&clients[i]);
        if (clients[i].connected_ns)
            drop_if_gone(&clients[i]);
    }
    if (watched[0].revents)
        accept_client();
}
