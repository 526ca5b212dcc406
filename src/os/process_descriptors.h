// The files and sockets that another process holds open. `process` is a descriptor from
// process_open, and stays the caller's. Any thread may call these functions.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    SOCKET_PATH_BYTES = 109 // the longest address of a Unix socket, and a terminator
};

// Returns true to end a search. The path is valid only during the call.
typedef bool path_test(const char *path, void *context);

// Whether the process holds open a file whose path passes the test. A deleted file is tested under
// the path that it had.
bool process_has_open_file(int process, path_test *test, void *context);
// How many more descriptors the process may open; UINT64_MAX if that cannot be told.
uint64_t process_spare_descriptors(int process);
// Finds a Unix socket that the process holds, by testing the path that the socket was bound to. The
// file at that path may be gone.
bool process_find_socket(int process, path_test *test, void *context, char path[SOCKET_PATH_BYTES]);

// Connects to the Unix stream socket `name` in `folder` without waiting, and checks that the
// process `pid` listens there. Returns a non-blocking descriptor that the caller closes, or -1 with
// errno set: ENOTSOCK for another kind of file, and EADDRINUSE if another process listens.
int process_connect(pid_t pid, int folder, const char *name);
