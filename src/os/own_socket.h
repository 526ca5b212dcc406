// Unix sockets that are held inside someone else's program. That program may close any descriptor
// and reuse its number, and what is no longer the same socket must then not be read or closed. A
// socket is for one thread at a time. None of these calls waits.
#pragma once

#include "base/span.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// Zeroed memory is no socket.
struct own_socket {
    int descriptor;
    uint64_t inode;
};

// Listens at `name` in `folder`, however long that path is. Returns 0 or an errno. Close the socket
// in either case.
int own_socket_listen(struct own_socket *listening, const char *folder, const char *name,
                      int backlog);
// False if nobody is waiting, or the connection cannot be taken.
bool own_socket_accept(const struct own_socket *listening, struct own_socket *client);
// Connects to a stream socket that has a name and no file. Close the socket in either case.
bool own_socket_connect_abstract(struct own_socket *own, const char *name);
// Makes two connected sockets. Close both in either case.
bool own_socket_pair(struct own_socket *one, struct own_socket *other);
// The user of the process at the other end.
bool own_socket_peer_user(const struct own_socket *client, uid_t *user);
bool own_socket_is_intact(const struct own_socket *socket);
void own_socket_close(struct own_socket *socket);

enum {
    LONGEST_ABSTRACT_NAME = 107
};

// Sends one datagram to a socket that has a name and no file. False if another try may succeed,
// because the receiver is busy or no descriptor was free. A receiver that is gone counts as done.
bool own_socket_send_abstract(const char *name, struct span datagram);
