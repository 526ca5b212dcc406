// Small readers for the files in /proc.
#pragma once

#include "base/buffer.h"

#include <dirent.h>
#include <stdio.h>

// Replaces the buffer's contents with the file's, followed by a terminator that is not counted.
bool proc_read(int folder, const char *name, struct buffer *out);
// These two return NULL if it cannot be opened.
FILE *proc_open(int folder, const char *name);
DIR *proc_list(int parent, const char *name);
// What follows "NAME:" on its line of a status file, or "".
const char *proc_field(const char *status, const char *name);
// Takes the next decimal number on the line.
bool proc_take_number(const char **text, uint64_t *number);

// Iterates over texts that each end in a terminator: pass NULL, then the text last returned.
const char *proc_next_text(const struct buffer *texts, const char *previous);
const char *path_file_name(const char *path);
