#include "agent/journal/launcher_socket.h"

#include "os/own_socket.h"

#include <stdlib.h>
#include <unistd.h>

static char socket_name[LONGEST_ABSTRACT_NAME + 1];

void launcher_socket_init(void)
{
    const char *name = getenv(VARIABLE_TROUBLE_SOCKET);
    if (name && strlen(name) < sizeof socket_name)
        memcpy(socket_name, name, strlen(name) + 1);
}

bool launcher_socket_send(struct trouble_message message)
{
    if (!socket_name[0])
        return true;
    message.pid = (uint64_t)getpid();
    return own_socket_send_abstract(socket_name,
                                    (struct span){(const uint8_t *)&message, sizeof message});
}
