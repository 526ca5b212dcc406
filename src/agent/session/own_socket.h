// A socket of the agent's. The program may close any descriptor and reuse its number, and the
// agent must then not accept, read or close what is no longer its own.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Zeroed memory is no socket.
struct own_socket {
    int descriptor;
    uint64_t inode;
};

// Takes the descriptor over, and closes it on failure. Accepts -1.
bool own_socket_adopt(struct own_socket *socket, int descriptor);
bool own_socket_is_intact(const struct own_socket *socket);
void own_socket_close(struct own_socket *socket);
