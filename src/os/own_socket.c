#include "os/own_socket.h"

#include "base/files.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static uint64_t inode_of(int descriptor)
{
    struct stat status;
    return file_describe(descriptor, &status) && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// Takes the descriptor over, and closes it on failure. Accepts -1.
static bool adopt(struct own_socket *socket, int descriptor)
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
    // A kernel that is short of memory cannot describe the socket, which proves nothing against it.
    // Giving it up would leave it open, and its client waiting.
    errno = 0;
    return inode_of(socket->descriptor) == socket->inode || errno == ENOMEM;
}

void own_socket_close(struct own_socket *socket)
{
    if (own_socket_is_intact(socket))
        (void)close(socket->descriptor);
    *socket = (struct own_socket){0};
}

int own_socket_listen(struct own_socket *listening, const char *folder, const char *name,
                      int backlog)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int directory = -1;
    int length = snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", folder, name);
    // A path that is too long for a socket's address is reached through the folder's descriptor.
    if (length >= (int)sizeof address.sun_path) {
        directory = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", directory,
                       name);
    }
    bool is_open =
        adopt(listening, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) &&
        bind(listening->descriptor, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listening->descriptor, backlog) == 0;
    int error = is_open ? 0 : errno;
    if (directory >= 0)
        (void)close(directory);
    return error;
}

bool own_socket_accept(const struct own_socket *listening, struct own_socket *client)
{
    return adopt(client, accept4(listening->descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

bool own_socket_peer_user(const struct own_socket *client, uid_t *user)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (getsockopt(client->descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    *user = peer.uid;
    return true;
}

static socklen_t abstract_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strnlen(name, LONGEST_ABSTRACT_NAME);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

bool own_socket_connect_abstract(struct own_socket *own, const char *name)
{
    struct sockaddr_un address;
    socklen_t size = abstract_address(name, &address);
    return adopt(own, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) &&
           connect(own->descriptor, (const struct sockaddr *)&address, size) == 0;
}

bool own_socket_pair(struct own_socket *one, struct own_socket *other)
{
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        ends[0] = ends[1] = -1;
    bool has_one = adopt(one, ends[0]);
    return adopt(other, ends[1]) && has_one;
}

bool own_socket_send_abstract(const char *name, struct span datagram)
{
    struct sockaddr_un address;
    socklen_t size = abstract_address(name, &address);
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (sender < 0)
        return false;
    bool is_done = sendto(sender, datagram.data, datagram.size, MSG_NOSIGNAL,
                          (const struct sockaddr *)&address, size) >= 0 ||
                   errno != EAGAIN;
    (void)close(sender);
    return is_done;
}
