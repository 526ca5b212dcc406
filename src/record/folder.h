// The names and files inside a recording's folders.
#pragma once

#include "base/buffer.h"

bool folder_parse_process_name(const char *name, uint64_t *pid, uint64_t *started_unix_ns);
bool folder_parse_segment_name(const char *name, uint64_t *number);

// Replaces `numbers` with the ascending uint64_t numbers of the segments after `after`. Returns 0
// or an errno.
int folder_list_segments(const char *folder, uint64_t after, struct buffer *numbers);

// Opens a regular file for reading. Anything else, such as a FIFO or a device, fails with EINVAL
// and is not opened. Returns -1 and sets errno on failure.
int folder_open_file(const char *folder, const char *name);
