// The control socket, and the private folder that holds it. The thread that starts the agent may
// open or close it. After that only the housekeeping thread calls these, apart from
// listener_remove.
#pragma once

#include "os/own_socket.h"

// Opens the socket, or opens it anew if the program or a cleaner of /tmp did away with it.
// Returns 0 or an errno.
int listener_ensure(void);
// -1 if there is none.
int listener_descriptor(void);
const char *listener_folder(void);
// False if nobody is waiting. `is_trusted` says whether it is the process's own user, or root.
bool listener_accept(struct own_socket *client, bool *is_trusted);
// Any thread may call this, as the process exits.
void listener_remove(void);
// Closes the socket when no thread will serve it. A client then fails at once, and does not wait
// for an answer.
void listener_close(void);
