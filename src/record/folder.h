// Parses the names in a recording's folders, and lists and opens a process's segments.
//
// The caller closes the descriptors that it is given. Any thread may call these functions.
#pragma once

#include "base/buffer.h"

// What tells one recorded process from another.
struct process_id {
    uint64_t pid;
    uint64_t started_unix_ns;
};

// What a segment says of itself in its first record.
struct segment_label {
    uint64_t number;
    struct process_id process;
};

static inline bool process_id_equals(struct process_id a, struct process_id b)
{
    return a.pid == b.pid && a.started_unix_ns == b.started_unix_ns;
}

bool folder_parse_process_name(const char *name, uint64_t *pid, uint64_t *started_unix_ns);
bool folder_parse_segment_name(const char *name, uint64_t *number);

// Replaces `numbers` with the ascending uint64_t numbers of the segments after `after`. Returns 0
// or an errno.
int folder_list_segments(const char *folder, uint64_t after, struct buffer *numbers);

// Opens a regular file for reading. Anything else, such as a FIFO or a device, fails with EINVAL
// and is not opened. Returns -1 and sets errno on failure.
int folder_open_file(const char *folder, const char *name);
int folder_open_segment(const char *folder, uint64_t number);
// Gives the segment's size in bytes. Sets errno if it fails.
bool folder_measure_segment(const char *folder, uint64_t number, uint64_t *size);

// Reads the label from an open segment's first bytes, without checking them for damage. Returns
// false if the segment does not start with a process record.
bool folder_peek_label(int segment, struct segment_label *label);
