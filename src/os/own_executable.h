// Finds the file that the calling process runs. Any thread may call it.
#pragma once

#include <limits.h>
#include <stdbool.h>

// For messages: the file system in which processes are looked up, and the link that is read here.
#define PROCESS_FILE_SYSTEM "/proc"
#define OWN_EXECUTABLE_SOURCE PROCESS_FILE_SYSTEM "/self/exe"

// Gives the absolute path, with links resolved. Sets errno if it fails.
bool own_executable_path(char path[PATH_MAX]);
