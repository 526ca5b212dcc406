// Opens a path as a process with another root folder would see it. That file system is untrusted,
// so neither a link nor ".." can lead out of the root.
//
// Both functions return a descriptor that the caller closes, or -1 with errno set. Any thread may
// call them.
#pragma once

// `flags` are those of open(). Opening never waits, not even for a FIFO.
int root_path_open(int root, const char *path, int flags);
// What root_path_open falls back on in kernels and sandboxes without openat2. It opens one part of
// the path at a time, and refuses every link and every "..".
int root_path_open_stepwise(int root, const char *path, int flags);
