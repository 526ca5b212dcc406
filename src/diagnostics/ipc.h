// Encodes, sends and receives the messages of the runtime's diagnostics protocol. Each request has
// a connection of its own.
//
// The caller closes the connection and frees the reply's payload. Sending acts as the target's user
// for a moment, which affects every thread (see target_impersonate).
#pragma once

#include "diagnostics/target.h"

// The high byte is the command set, and the low byte is the command within that set.
enum ipc_command {
    IPC_STOP_TRACING = 0x0201,
    IPC_COLLECT_TRACING_2 = 0x0203,
    IPC_COLLECT_TRACING_4 = 0x0205,
    IPC_ATTACH_PROFILER = 0x0301,
    IPC_PROCESS_INFO_2 = 0x0404,
};

enum {
    IPC_HEADER_BYTES = 20,
    IPC_GUID_BYTES = 16
};

// Zeroed memory is an empty reply.
struct ipc_reply {
    uint32_t status; // 0 unless the runtime refused
    struct buffer payload;
};

// These two return false for text that is not UTF-8, or not a GUID in braces.
bool ipc_append_string(struct buffer *out, const char *text);
bool ipc_append_guid(struct buffer *out, const char *text);

// Returns false unless the bytes are the header of a reply.
bool ipc_decode_header(struct span header, size_t *payload_bytes, bool *is_refusal);

// Connects and sends a request. Returns the connection, or -1.
int ipc_send(const struct target *target, enum ipc_command command, const struct buffer *payload,
             struct error *error);
// Reads the reply and nothing past it.
bool ipc_receive(const struct target *target, int connection, unsigned seconds,
                 struct ipc_reply *reply, struct error *error);
// Waits for at least one byte, and returns the number read. Returns 0 at the end of the stream, and
// -1 at the deadline or on an interruption.
ssize_t ipc_read(const struct target *target, int connection, void *bytes, size_t size,
                 uint64_t deadline_ns, struct error *error);
