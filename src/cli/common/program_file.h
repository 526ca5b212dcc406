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

struct program_file {
    enum program_kind kind;
    // These two are known only of a file for our processor.
    bool needs_musl; // it names the loader of musl, which is Alpine's libc
    bool is_whole;   // it has not been cut short
};

// Searches PATH as the shell does. A name with a slash need only exist.
bool program_file_locate(const char *name, char path[PATH_MAX]);
struct program_file program_file_describe(const char *path);
// The processor that an open file is built for, as ELF numbers it. Ours if the file names none.
// This reads only the header.
unsigned program_file_machine(int file);
