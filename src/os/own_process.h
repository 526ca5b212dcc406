// How the calling process was started. Any thread may call these. The caller owns every buffer.
#pragma once

#include "base/buffer.h"

// For messages that say what could not be read.
#define OWN_COMMAND_LINE_SOURCE "/proc/self/cmdline"

// Reads the arguments, each followed by a zero byte, and returns their size, or 0 on failure. What
// does not fit is cut short and ends in "...".
size_t own_command_line(uint8_t *into, size_t capacity);

// Appends TMPDIR as it was when the process began, or the system's default if that was no absolute
// path. Other processes can read the same value, and unlike getenv this cannot race with a thread
// that sets variables. Returns 0, or an errno for a failure that may pass.
int own_temporary_folder(struct buffer *out);
