#include "cli/attachment/control_client.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

void control_client_close(struct control_client *client)
{
    if (client->socket >= 0)
        (void)close(client->socket);
    if (client->descriptor >= 0)
        (void)close(client->descriptor);
    buffer_free(&client->received);
    *client = CONTROL_CLIENT_CLOSED;
}

static void take_descriptors(struct control_client *client, const struct cmsghdr *header)
{
    if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
        return;
    for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= header->cmsg_len; at += sizeof(int)) {
        if (client->descriptor >= 0)
            (void)close(client->descriptor);
        memcpy(&client->descriptor, CMSG_DATA(header) + at, sizeof(int));
    }
}

static void receive(struct control_client *client)
{
    uint8_t chunk[4096];
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct msghdr packet = {.msg_iov = &(struct iovec){chunk, sizeof chunk},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    ssize_t size = recvmsg(client->socket, &packet, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    if (size > 0) {
        take_descriptors(client, CMSG_FIRSTHDR(&packet));
        buffer_append(&client->received, chunk, (size_t)size);
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        client->is_hung_up = true;
    }
}

static bool explain_hang_up(struct waiter *waiter, struct error *error)
{
    for (int i = 0; i < DYING_TICKS; i++)
        if (!waiter_pause(waiter, error))
            return false;
    return error_set(error,
                     "the agent in process %d hung up while jitledger was waiting for it to %s.\n"
                     "Try again.",
                     waiter->target->pid, waiter->purpose);
}

static bool wait_for(struct control_client *client, short event, struct waiter *waiter,
                     struct error *error)
{
    if (client->is_hung_up)
        return explain_hang_up(waiter, error);
    while (poll(&(struct pollfd){client->socket, event, 0}, 1, WAITER_TICK_MS) <= 0) {
        if (!waiter_may_go_on(waiter, error))
            return false;
        if (client->meanwhile)
            client->meanwhile(client->context);
    }
    return true;
}

// This also succeeds if the agent has hung up, because the agent may have sent its reason first,
// and the caller should read that.
static bool send_all(struct control_client *client, struct span bytes, struct waiter *waiter,
                     struct error *error)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t size =
            send(client->socket, bytes.data + done, bytes.size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (size > 0) {
            done += (size_t)size;
        } else if (errno != EAGAIN && errno != EINTR) {
            break;
        } else if (!wait_for(client, POLLOUT, waiter, error)) {
            // After half a message, the agent could not make sense of another.
            (void)shutdown(client->socket, SHUT_WR);
            return false;
        }
    }
    return true;
}

static bool explain_nonsense(const struct waiter *waiter, struct error *error)
{
    return error_set(error,
                     "the agent in process %d gave an answer that this jitledger cannot read.\n"
                     "Use the version of jitledger that loaded it, or restart the process.",
                     waiter->target->pid);
}

static bool next_reply(struct control_client *client, struct waiter *waiter, struct message *reply,
                       struct error *error)
{
    struct buffer *received = &client->received;
    if (client->consumed) {
        received->size -= client->consumed;
        memmove(received->data, received->data + client->consumed, received->size);
        client->consumed = 0;
    }
    for (bool is_first = true;; is_first = false) {
        enum message_decoding decoding =
            message_decode(buffer_span(received), reply, &client->consumed);
        if (decoding != MESSAGE_INCOMPLETE)
            return decoding == MESSAGE_DECODED || explain_nonsense(waiter, error);
        if (received->failed)
            return error_out_of_memory(error);
        // The time limit is checked after every read, so that it also ends an answer that trickles
        // in.
        if ((!is_first && !waiter_may_go_on(waiter, error)) ||
            !wait_for(client, POLLIN, waiter, error))
            return false;
        receive(client);
    }
}

bool control_client_ask(struct control_client *client, const struct message *request,
                        enum message_type expected, struct waiter *waiter, struct message *reply,
                        struct error *error)
{
    *reply = (struct message){.type = expected};
    struct buffer encoded = {0};
    message_encode(request, &encoded);
    bool is_sent = encoded.failed ? error_out_of_memory(error)
                                  : send_all(client, buffer_span(&encoded), waiter, error);
    buffer_free(&encoded);
    if (!is_sent)
        return false;

    struct message latest = {0};
    for (client->unanswered++; client->unanswered; client->unanswered--)
        if (!next_reply(client, waiter, &latest, error))
            return false;
    *reply = latest;
    if (reply->type == MESSAGE_REFUSED)
        return error_set(error, "the agent in process %d refused to %s: %.*s", waiter->target->pid,
                         waiter->purpose, (int)reply->refusal.size,
                         (const char *)reply->refusal.data);
    return reply->type == expected || explain_nonsense(waiter, error);
}

bool control_client_is_connected(struct control_client *client)
{
    client->is_hung_up |= poll(&(struct pollfd){client->socket, POLLRDHUP, 0}, 1, 0) > 0;
    return !client->is_hung_up;
}

struct span control_client_cut(struct span text, size_t most)
{
    if (text.size <= most)
        return text;
    while (most && (text.data[most] & 0xC0) == 0x80)
        most--;
    return (struct span){text.data, most};
}
