// Writes a file that gets its name only when it is whole. Until then, an older file of that name
// stays as it is.
//
// The struct is the caller's, and owns the descriptor until the file is published or discarded. One
// thread at a time may use it.
#pragma once

#include "base/span.h"

#include <linux/limits.h>
#include <sys/types.h>

struct atomic_file {
    int descriptor;
    char path[PATH_MAX];      // with links resolved, so that a link is not replaced
    char temporary[PATH_MAX]; // empty while the file has no name
};

// The functions that return an int give 0 or an errno.

// Opens a new file for `path`. If it will replace a file, it gets those of that file's permissions
// that `mode` has too. Fails with EISDIR for a folder, and with ESPIPE for a device or a pipe.
int atomic_file_open(struct atomic_file *file, const char *path, mode_t mode);
// Gives the file its name. The descriptor is closed even after a failure.
int atomic_file_publish(struct atomic_file *file);
// Closes and removes an unpublished file. This is safe in a signal handler.
void atomic_file_discard(struct atomic_file *file);

// Opens, writes and publishes in one call.
int atomic_file_save(const char *path, mode_t mode, struct span bytes);
// Writes all the bytes, also after a short or interrupted write.
int descriptor_write_whole(int descriptor, struct span bytes);
