// Finds a runtime's diagnostics socket, and connects to it. Both act as the target's user for a
// moment, which affects every thread (see target_impersonate).
#pragma once

#include "diagnostics/target.h"

#include <limits.h>

enum runtime_socket_state {
    RUNTIME_SOCKET_PRESENT,
    RUNTIME_SOCKET_DELETED,     // the process listens, but the file is gone or was replaced
    RUNTIME_SOCKET_UNREACHABLE, // `cause` has the errno
    RUNTIME_SOCKET_NEVER_MADE,
};

struct runtime_socket {
    enum runtime_socket_state state;
    int cause;
    char folder[PATH_MAX]; // as the target sees it
    char name[NAME_MAX + 1];
};

// Connects to nothing.
void runtime_socket_find(const struct target *target, struct runtime_socket *found);
// Returns a non-blocking descriptor that the caller closes, or -1.
int runtime_socket_connect(const struct target *target, struct error *error);
