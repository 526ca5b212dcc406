#include "agent/session/client.h"

#include <sys/socket.h>

void client_reply(struct client *client, const struct message *message, int descriptor)
{
    struct buffer encoded = {0};
    message_encode(message, &encoded);
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    struct msghdr packet = {
        .msg_iov = &(struct iovec){encoded.data, encoded.size},
        .msg_iovlen = 1,
        .msg_control = descriptor < 0 ? NULL : &control,
        .msg_controllen = descriptor < 0 ? 0 : sizeof control,
    };
    if (encoded.failed || !own_socket_is_intact(&client->socket) ||
        sendmsg(client->socket.descriptor, &packet, MSG_NOSIGNAL) != (ssize_t)encoded.size)
        own_socket_close(&client->socket);
    buffer_free(&encoded);
}

void client_refuse(struct client *client, const char *reason)
{
    client_reply(client, &(struct message){.type = MESSAGE_REFUSED, .refusal = span_of(reason)},
                 -1);
}
