// Opens and reads files of the recorded program, such as its assemblies and PDBs. Their paths come
// from a recording and so may name anything: only regular files are opened, and reads are bounded.
//
// The opener is global and has no lock. Set it, and open files, on one thread only.
#pragma once

#include "base/buffer.h"

// Returns what follows the last slash or backslash. A path in a PDB may have been written on
// Windows.
struct span path_base_name(struct span path);
// Returns the base name without its extension.
struct span path_stem(struct span path);

// Returns the real path of the program that a shell here would run for `command`, or NULL. The
// caller frees it.
char *path_of_command(const char *command);

// Returns a descriptor that is open for reading, or -1.
typedef int file_opener(const void *context, const char *path);
// Makes `open` open the program's files from now on, as `attach` needs for a process that sees
// another file system. NULL restores the usual way. `context` is borrowed until then.
void file_open_through(file_opener *open, const void *context);

// Opens `stem` + `extension` in the folder that holds `neighbour`, and gives its size. Returns a
// descriptor that the caller closes, or -1 unless the file is regular and not empty.
int file_open_beside(struct span neighbour, struct span stem, const char *extension, size_t *size);

// Replaces the contents of `out` with `size` bytes of the file. Returns false unless all were read.
bool file_read(int file, size_t offset, size_t size, struct buffer *out);
// Replaces the contents of `out` with what a raw deflate stream holds. Returns false unless that is
// exactly `size` bytes.
bool file_inflate(struct span deflated, size_t size, struct buffer *out);
