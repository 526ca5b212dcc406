// Opens and closes the file that a command was told to write. The output is static, and signal
// handlers use it, so only the main thread may call these. Each function that fails has printed
// why.
#pragma once

#include "export/output.h"

// NULL and "-" mean standard output. Refuses a path that would replace a file of the recording.
// A signal that ends the command removes what was written so far. Only one can be open.
struct output *destination_open(const char *path, const char *recording, unsigned flags);
// Publishes the output if `is_whole`, and otherwise discards it and prints `error`.
bool destination_close(bool is_whole, struct error *error);
