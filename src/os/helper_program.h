// Runs another program on some bytes, and collects what it prints. For the CLI's main thread.
#pragma once

#include "base/buffer.h"

// The file in which the program finds the bytes. It is in memory, so nothing is left behind.
#define HELPER_INPUT_PATH "/proc/self/fd/0"

// `words` end with NULL, and the first is a path. False if the program fails, takes longer than
// `limit_ms` or prints more than `most_bytes`. Its messages are discarded.
bool helper_program_run(const char *const *words, struct span input, int limit_ms,
                        size_t most_bytes, struct buffer *output);
