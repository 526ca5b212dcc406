// Reads files of the recorded program. Their paths come from a recording, so they may name
// anything: only regular files are opened, and only so much is read.
#pragma once

#include "base/buffer.h"

// What follows the last slash, of either kind.
struct span path_base_name(struct span path);
// The base name without its extension.
struct span path_stem(struct span path);

// The real path of a command's first word, as a shell would find it here. The caller frees it.
char *path_of_command(const char *command);

// Returns a descriptor to read, or -1.
typedef int file_opener(const void *context, const char *path);
// From now on the program's files are opened by `open`; NULL for the usual way.
void file_open_through(file_opener *open, const void *context);

// Opens `stem` + `extension` in the folder that holds `neighbour`. Returns -1 on failure.
int file_open_beside(struct span neighbour, struct span stem, const char *extension, size_t *size);

// Replaces the contents of `out`. False unless all the bytes were there.
bool file_read(int file, size_t offset, size_t size, struct buffer *out);
// The same, for a raw deflate stream that must come to `size` bytes.
bool file_inflate(struct span deflated, size_t size, struct buffer *out);
