// Opens a path below a root, for kernels and sandboxes without openat2.
#pragma once

// Follows no link and no "..". Returns a descriptor, or -1 with errno set.
int walk_open(int root, const char *path, int flags);
