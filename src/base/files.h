// File calls that are safe to make inside someone else's process.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// fstat, whose symbol in today's glibc has a version that old ones lack.
bool file_describe(int descriptor, struct stat *status);
// Likewise fstatat.
bool file_describe_at(int folder, const char *name, int flags, struct stat *status);

// A program that closed its standard streams must not find them pointing at the agent's files.
// Returns the descriptor, moved if need be, or -1. Accepts -1.
int file_above_standard_streams(int descriptor);

// Removes a folder and the files directly in it. Follows no link at the path's end.
void folder_remove(const char *path);
