#include "agent/journal/trouble.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un listener = {.sun_family = AF_UNIX};
static socklen_t listener_size;

void trouble_init(void)
{
    const char *name = getenv(VARIABLE_TROUBLE_SOCKET);
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length >= sizeof listener.sun_path)
        return;
    memcpy(listener.sun_path + 1, name, length);
    listener_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

bool trouble_send(struct trouble_message message)
{
    if (!listener_size)
        return true;
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (sender < 0)
        return false;
    message.pid = (uint64_t)getpid();
    bool settled = sendto(sender, &message, sizeof message, MSG_NOSIGNAL,
                          (const struct sockaddr *)&listener, listener_size) >= 0 ||
                   errno != EAGAIN;
    (void)close(sender);
    return settled;
}
