// Reads the small text files of /proc and /sys. Only src/os knows their names and formats, so only
// src/os uses this. Any thread may call these functions.
#pragma once

#include "base/buffer.h"

#include <dirent.h>
#include <stdio.h>

// Replaces the buffer's contents with the file's, followed by a terminator that is not counted.
bool proc_read(int folder, const char *name, struct buffer *out);
// These two open a file to read by lines, and a folder. The caller closes the result, which is NULL
// after a failure.
FILE *proc_open(int folder, const char *name);
DIR *proc_list(int parent, const char *name);

// The path without the mark that the kernel adds to that of a deleted file.
struct span proc_undeleted_path(const char *path);
