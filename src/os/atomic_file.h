// A file that takes its name only when it is whole. Until then an older file of that name stays.
#pragma once

#include "base/span.h"

#include <linux/limits.h>
#include <sys/types.h>

struct atomic_file {
    int descriptor;
    char path[PATH_MAX];      // past any link, so that the link stays one
    char temporary[PATH_MAX]; // empty while the draft has no name
};

// The functions that return an int give 0 or an errno.

// An older file passes on those of its permissions that `mode` has. Fails with EISDIR or ESPIPE if
// the path names a folder or a device.
int atomic_file_open(struct atomic_file *file, const char *path, mode_t mode);
// Ends the draft, also when it fails.
int atomic_file_publish(struct atomic_file *file);
// Safe in a signal handler.
void atomic_file_discard(struct atomic_file *file);

// Open, write and publish.
int atomic_file_save(const char *path, mode_t mode, struct span bytes);
int descriptor_write_whole(int descriptor, struct span bytes);
