// The calls on files that depend on Linux or on its C library. They allocate nothing and keep no
// state, so any thread may make them, also in the agent. Descriptors stay the caller's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

// Stand-ins for fstat and fstatat, whose symbols in today's glibc have a version that old ones
// lack. They set errno when they fail.
bool file_describe(int descriptor, struct stat *status);
bool file_describe_at(int folder, const char *name, int flags, struct stat *status);

// A writer locks the file that it is adding to. The lock belongs to the open file and not to a pid,
// so it shows in any pid namespace, and it ends when the writer closes the file or dies.
void file_lock_as_writer(int descriptor);

enum file_writer {
    FILE_WRITER_UNKNOWN, // the file system has no such locks, or the descriptor is -1
    FILE_WRITER_ABSENT,
    FILE_WRITER_PRESENT
};

enum file_writer file_find_writer(int descriptor);

// Copies the first `size` bytes of one file to another. Returns 0 or an errno.
int file_copy_contents(int from, int to, off_t size);

struct descriptor_path {
    char text[32];
};

// A path by which this process reaches the file behind one of its own descriptors, even if that
// file has no name, or has its name in another mount namespace.
struct descriptor_path descriptor_path(int descriptor);
// False if such paths do not work here, because /proc is not mounted.
bool descriptor_paths_work(void);
// Gives the name of the file behind the descriptor, with all links resolved.
bool descriptor_file_name(int descriptor, char *path, size_t capacity);
