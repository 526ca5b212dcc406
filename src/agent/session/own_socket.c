#include "agent/session/own_socket.h"

#include "base/files.h"

#include <errno.h>
#include <unistd.h>

static uint64_t inode_of(int descriptor)
{
    struct stat status;
    return file_describe(descriptor, &status) && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

bool own_socket_adopt(struct own_socket *socket, int descriptor)
{
    descriptor = file_above_standard_streams(descriptor);
    *socket = (struct own_socket){descriptor, descriptor < 0 ? 0 : inode_of(descriptor)};
    if (!socket->inode && descriptor >= 0)
        (void)close(descriptor);
    return socket->inode != 0;
}

bool own_socket_is_intact(const struct own_socket *socket)
{
    if (!socket->inode)
        return false;
    // A kernel that is short of memory says nothing against it. Letting go of it would leave it
    // open, and its client waiting.
    errno = 0;
    return inode_of(socket->descriptor) == socket->inode || errno == ENOMEM;
}

void own_socket_close(struct own_socket *socket)
{
    if (own_socket_is_intact(socket))
        (void)close(socket->descriptor);
    *socket = (struct own_socket){0};
}
