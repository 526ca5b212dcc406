// Maps a file for reading, so that only the parts that are looked at cost any time or memory.
//
// If the file is cut short meanwhile, the missing part reads as zeros. That takes a handler for
// SIGBUS, so the agent must never use this, and only one thread may.
#pragma once

#include "base/span.h"

struct mapped_file {
    struct span bytes;
    struct mapped_file *next;
};

// The descriptor stays the caller's, and may be closed at once. The struct must not move until it
// is closed.
bool mapped_file_open(struct mapped_file *file, int descriptor, size_t size);
// Accepts a zeroed struct.
void mapped_file_close(struct mapped_file *file);
