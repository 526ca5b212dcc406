// Tells what kind of program a command names, without running it. It keeps no state.
#pragma once

#include <limits.h>
#include <stdbool.h>

enum program_kind {
    PROGRAM_UNREADABLE,
    PROGRAM_SCRIPT,   // anything that has none of the formats below
    PROGRAM_ASSEMBLY, // a PE file, such as App.dll
    PROGRAM_FOREIGN,  // built for another processor
    PROGRAM_NATIVE_AOT,
    PROGRAM_DOTNET_HOST, // dotnet itself, or an app's own launcher
    PROGRAM_NATIVE,
};

// Searches PATH as the shell does. A name with a slash need only exist.
bool program_file_locate(const char *name, char path[PATH_MAX]);
enum program_kind program_file_classify(const char *path);
// Whether it names the loader of musl, which is Alpine's libc.
bool program_file_needs_musl(const char *path);
