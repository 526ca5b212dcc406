// Small helpers for files, folders and paths that need only POSIX. Any thread may call them, also
// in the agent. Those that depend on the platform are in os/files.h.
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <sys/stat.h>

// Moves a descriptor above 2, because a program that has closed its standard streams must not find
// them pointing at the agent's files. Takes over the descriptor, which may be -1, and returns the
// one to use, or -1.
int file_above_standard_streams(int descriptor);

// Starts listing an open folder. Takes over the descriptor, which may be -1, even when it fails and
// returns NULL. The caller ends with closedir.
DIR *folder_list(int descriptor);
// Removes a folder and the files directly in it. Does nothing if the path names a link.
void folder_remove(const char *path);

// The part of the path after its last slash.
const char *path_file_name(const char *path);
